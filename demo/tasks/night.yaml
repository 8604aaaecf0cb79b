tasks:
  - id: TIME-3
    prompt: Count a duration in working days
  - id: TIME-4
    needs: [TIME-3]
    prompt: Describe durations and working days in a README
