// Colours here are 0xrrggbb.
const channels = (colour: number): number[] => [(colour >> 16) & 255, (colour >> 8) & 255, colour & 255];

export function mix(from: number, to: number, share: number): number {
  const target = channels(to);
  return channels(from).reduce(
    (sum, value, index) => (sum << 8) | Math.round(value + ((target[index] as number) - value) * share),
    0,
  );
}

export function isLight(colour: number): boolean {
  const [red, green, blue] = channels(colour) as [number, number, number];
  return 0.299 * red + 0.587 * green + 0.114 * blue > 128;
}

const cubeStep = (value: number): number => (value < 48 ? 0 : value < 115 ? 1 : Math.floor((value - 35) / 40));
const cubeLevel = (step: number): number => (step === 0 ? 0 : 55 + step * 40);

/** The nearest of the 240 colours that every 256-colour terminal agrees on. */
export function nearestIndex(colour: number): number {
  const red = (colour >> 16) & 255;
  const green = (colour >> 8) & 255;
  const blue = colour & 255;
  const r = cubeStep(red);
  const g = cubeStep(green);
  const b = cubeStep(blue);
  const step = Math.max(0, Math.min(23, Math.round(((red + green + blue) / 3 - 8) / 10)));
  const grey = 8 + step * 10;
  const toCube = (red - cubeLevel(r)) ** 2 + (green - cubeLevel(g)) ** 2 + (blue - cubeLevel(b)) ** 2;
  const toGrey = (red - grey) ** 2 + (green - grey) ** 2 + (blue - grey) ** 2;
  return toGrey < toCube ? 232 + step : 16 + 36 * r + 6 * g + b;
}
