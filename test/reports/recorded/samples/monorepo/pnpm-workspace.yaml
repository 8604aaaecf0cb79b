packages: ['packages/*']
