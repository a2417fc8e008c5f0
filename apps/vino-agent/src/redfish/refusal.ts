/** An answer other than success. `code` is a message of DMTF's Base registry. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

export function errorBody({ code, message }: Refusal): object {
  const id = `Base.1.8.${code}`;
  return { error: { code: id, message, '@Message.ExtendedInfo': [{ MessageId: id, Message: message }] } };
}
