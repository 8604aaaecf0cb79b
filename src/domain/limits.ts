const MiB = 2 ** 20;

export const LIMITS = {
  taskBytes: MiB,
  configBytes: MiB,
  boardTasks: 10_000,
  boardBytes: 32 * MiB,
  planBoxes: 50_000,
  /** Lines of an export, or tables and lists in a JSON plan. */
  planEntries: 200_000,
  planNeeds: 1_000_000,
  /** Levels of lists, tables or parents in a plan. */
  nesting: 50,
  answerBytes: 4 * MiB,
  eventLineBytes: 32 * MiB,
  reportBytes: 64 * MiB,
  outputBytes: 1024 * MiB,
} as const;

export const inMiB = (bytes: number): string => `${bytes / MiB} MiB`;
