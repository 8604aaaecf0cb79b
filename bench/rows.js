// A row of the table is { measure, gaffer, baseline, result, target, met }.

export const count = (number) => Math.round(number).toLocaleString('en');

export const megabytes = (number) => `${count(number)} MB`;

export const duration = (ms) => (ms < 1000 ? `${count(ms)} ms` : `${(ms / 1000).toFixed(ms < 10_000 ? 2 : 1)} s`);

/** Gaffer's time as a multiple of the baseline's, which is `against`. */
export const ratioRow = ({ measure, gaffer, against, baseline, atMost }) => ({
  measure,
  gaffer: duration(gaffer),
  baseline: `${against}: ${duration(baseline)}`,
  result: `${(gaffer / baseline).toFixed(2)}x`,
  target: `at most ${atMost}x`,
  met: gaffer / baseline <= atMost,
});

/** How much longer Gaffer takes than the baseline, in milliseconds. */
export const differenceRow = (row) => ({
  ...ratioRow(row),
  result: `${duration(row.gaffer - row.baseline)} more`,
  target: `at most ${duration(row.atMost)} more`,
  met: row.gaffer - row.baseline <= row.atMost,
});

/** A figure that must stay under a limit. */
export const limitRow = ({ value, under, format, ...row }) => ({
  gaffer: format(value),
  baseline: '',
  result: format(value),
  target: `under ${format(under)}`,
  met: value < under,
  ...row,
});

/** How often something ran. */
export const countRow = ({ value, atMost, ...row }) =>
  limitRow({ ...row, value, under: atMost + 1, format: count, target: `at most ${atMost}` });
