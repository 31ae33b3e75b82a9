const WORDS = (
  "otter dune squall heron fjord zephyr lynx butte frost marten delta aurora ibis gorge drizzle bison atoll gale " +
  "wren tundra sleet gecko ridge monsoon puffin lagoon haze stoat canyon thaw osprey glade breeze tapir crag rime " +
  "finch marsh cirrus moose reef flurry raven steppe mist newt summit thunder egret grotto hail vole prairie dew " +
  "kestrel cove nimbus walrus heath sirocco"
).split(" ");

/** The nth codename from a starting point. No two values of n give the same name. */
export function codename(offset: number, n: number): string {
  const word = WORDS[(offset + n) % WORDS.length] as string;
  const round = Math.floor(n / WORDS.length);
  return round === 0 ? word : `${word}-${round + 1}`;
}
