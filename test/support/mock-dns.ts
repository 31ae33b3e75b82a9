import { inSealedNetwork, MOCK_ADDRESS, type PrivateEngine } from "./engine.ts";

const HEADER = 12;

/** A resolver in a sealed engine's network. On port 53 it is the engine's own, so the engine must be the test's. */
export async function mockResolver(engine: PrivateEngine, port = 53) {
  /** Names that are not here resolve to MOCK_ADDRESS. */
  const addresses = new Map<string, string>();
  const asked: string[] = [];
  const data = (socket, query: Buffer, from: number, address: string) => {
    const labels: string[] = [];
    let at = HEADER;
    for (; query[at]; at += query[at] + 1) labels.push(query.toString("latin1", at + 1, at + 1 + query[at]));
    const name = labels.join(".").toLowerCase();
    asked.push(name);
    const ipv4 = query.readUInt16BE(at + 1) === 1;
    const record = [
      0xc0,
      HEADER,
      0,
      1,
      0,
      1,
      0,
      0,
      0,
      0,
      0,
      4,
      ...(addresses.get(name) ?? MOCK_ADDRESS).split(".").map(Number),
    ];
    const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, Number(ipv4), 0, 0, 0, 0];
    socket.send(Buffer.from([...header, ...query.subarray(HEADER, at + 5), ...(ipv4 ? record : [])]), from, address);
  };
  const socket = await inSealedNetwork(() => Bun.udpSocket({ hostname: MOCK_ADDRESS, port, socket: { data } }), engine);
  return { addresses, asked, [Symbol.dispose]: () => socket.close() };
}
