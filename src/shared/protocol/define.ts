import type { GenericSchema } from "valibot";

/** A question with one answer. The sender gives a schema's input; the receiver gets its checked output. */
export interface CallType<Params extends GenericSchema, Result extends GenericSchema> {
  readonly name: string;
  readonly params: Params;
  readonly result: Result;
}

/** A message with no answer. A peer that does not know it ignores it. */
export interface EventType<Body extends GenericSchema> {
  readonly name: string;
  readonly body: Body;
}

/** A numbered two-way byte stream with flow control, opened with a header. */
export interface StreamType<Header extends GenericSchema> {
  readonly name: string;
  readonly header: Header;
}

export function defineCall<Params extends GenericSchema, Result extends GenericSchema>(
  name: string,
  params: Params,
  result: Result,
): CallType<Params, Result> {
  return { name, params, result };
}

export function defineEvent<Body extends GenericSchema>(name: string, body: Body): EventType<Body> {
  return { name, body };
}

export function defineStream<Header extends GenericSchema>(name: string, header: Header): StreamType<Header> {
  return { name, header };
}
