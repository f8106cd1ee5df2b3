// The days on which the ECB has published since 2002.
import { addDays } from "./bundle.ts";

/** The anonymous Gregorian computus, as in Meeus's Astronomical Algorithms. */
function easterSunday(year: number): string {
  const [golden, century, rest] = [year % 19, Math.floor(year / 100), year % 100];
  const drift = Math.floor((century - Math.floor((century + 8) / 25) + 1) / 3);
  const moon = (19 * golden + century - Math.floor(century / 4) - drift + 15) % 30;
  const sunday = (32 + 2 * (century % 4) + 2 * Math.floor(rest / 4) - moon - (rest % 4)) % 7;
  const correction = 7 * Math.floor((golden + 11 * moon + 22 * sunday) / 451);
  return addDays(`${year}-03-22`, moon + sunday - correction);
}

export function isWorkingDay(date: string): boolean {
  const easter = easterSunday(Number(date.slice(0, 4)));
  return (
    new Date(date).getUTCDay() % 6 !== 0 &&
    !["01-01", "05-01", "12-25", "12-26"].includes(date.slice(5)) &&
    ![addDays(easter, -2), addDays(easter, 1)].includes(date)
  );
}

export function nextWorkingDay(date: string): string {
  const next = addDays(date, 1);
  return isWorkingDay(next) ? next : nextWorkingDay(next);
}
