import { readdirSync, readFileSync } from 'node:fs';
import { Hono } from 'hono';
import { html } from 'hono/html';
import { getMimeType } from 'hono/utils/mime';
import { packageFile } from '../files/package.js';

const ASSETS = 'dist/web/assets';
const SCREENS = ['/', '/history', '/new', '/new/plan', '/runs/:id', '/boards/:id'];

/** The page and its files. They are read once, at the start, so a request only ever picks from a map. */
export function pageOf(token: string): Hono {
  const names = readdirSync(packageFile(ASSETS));
  const assets = new Map(names.map((name) => [name, new Uint8Array(readFileSync(packageFile(`${ASSETS}/${name}`)))]));
  const page = html`<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8" />
    <meta name="viewport" content="width=device-width, initial-scale=1" />
    <title>Gaffer</title>
    <link rel="icon" href="/assets/icon.svg?token=${token}" />
    <link rel="stylesheet" href="/assets/style.css?token=${token}" />
    <script type="module" src="/assets/main.js?token=${token}"></script>
  </head>
  <body>
    <div id="app"></div>
    <noscript>The dashboard needs JavaScript.</noscript>
  </body>
</html>`;
  return new Hono()
    .get('/assets/:name', (c) => {
      const name = c.req.param('name');
      const asset = assets.get(name);
      return asset ? c.body(asset, 200, { 'Content-Type': getMimeType(name) ?? 'text/plain' }) : c.notFound();
    })
    .on('GET', SCREENS, (c) => c.html(page))
    .get('*', (c) => c.html(page, 404));
}
