import sans from '@fontsource-variable/inter/files/inter-latin-wght-normal.woff2';
import mono from '@fontsource-variable/jetbrains-mono/files/jetbrains-mono-latin-wght-normal.woff2';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { address } from './data/address.js';
import { queries } from './data/calls.js';
import { followChanges } from './data/changes.js';
import { Shell } from './shell.js';

// A style sheet could not add the token to a font's address.
for (const [family, path] of Object.entries({ Inter: sans, 'JetBrains Mono': mono })) {
  document.fonts.add(new FontFace(family, `url("${address(path)}")`, { weight: '100 900', display: 'fallback' }));
}

await followChanges();
createRoot(document.getElementById('app') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Shell />
  </QueryClientProvider>,
);
