/** What preflight notes when it has found nothing. A run's JSON keeps these, and commands do not print them. */
export const ROUTINE = {
  beside: (base: string) => `The checks run on ${base} beside the coder.`,
  green: (base: string) => `The checks pass on ${base}.`,
  noChecks: () => 'There is no blocking check to run.',
};

export function isNews(note: string): boolean {
  const [, base = ''] = / on (\S+?)(?: beside|\.$)/.exec(note) ?? [];
  return note !== '' && Object.values(ROUTINE).every((routine) => routine(base) !== note);
}
