const HOURS_A_DAY = 8;

/** How many working days a number of seconds fills. */
export const workdays = (seconds) => seconds / 3600 / HOURS_A_DAY;
