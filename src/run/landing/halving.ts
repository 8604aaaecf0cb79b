/** How many of `count` layers pass together, found by halving, and what fails once the next is added. */
export async function greenPart<Failure>(count: number, check: (count: number) => Promise<Failure[]>) {
  let [green, red] = [0, count + 1];
  let failed: Failure[] = [];
  for (let tried = count; tried > green; tried = Math.floor((green + red) / 2)) {
    const failures = await check(tried);
    if (failures.length === 0) green = tried;
    else [red, failed] = [tried, failures];
  }
  return { green, failed };
}
