const token = new URLSearchParams(location.search).get('token') ?? '';

/** Every address carries the token, so each screen's can be kept, or opened in another browser. */
export function address(path: string, query: Record<string, string | number | undefined> = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value === undefined ? [] : [[key, String(value)]]));
  return `${path}?${new URLSearchParams([...given, ['token', token]])}`;
}

/** With the name of a `log`, the run's screen opens at that. */
export const runAddress = (id: string, log?: string): string => address(`/runs/${id}`, { log });
export const boardAddress = (id: string, view?: string): string => address(`/boards/${id}`, { view });
