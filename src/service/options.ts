export type OnNotice = (message: string) => void;

export interface ServiceSettings {
  home: string;
  env: NodeJS.ProcessEnv;
  /** `local`, the default, is the embedded Temporal. Anything else names the cluster that `env` selects. */
  server?: string;
  /** Told of what the user would not expect: an installation, a change of port, a replaced worker. */
  onNotice?: OnNotice;
}

export const LOCAL = 'local';
