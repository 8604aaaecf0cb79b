const MiB = 2 ** 20;

export const LIMITS = {
  taskBytes: MiB,
  configBytes: MiB,
  boardTasks: 10_000,
  boardBytes: 32 * MiB,
  answerBytes: 4 * MiB,
  eventLineBytes: 32 * MiB,
  reportBytes: 64 * MiB,
  outputBytes: 1024 * MiB,
} as const;

export const inMiB = (bytes: number): string => `${bytes / MiB} MiB`;
