import { Budget, LIMITS } from './budget';
import { fail, Fault, TemplateError } from './errors';
import { execute } from './run/execute';
import { parse } from './syntax/parse';
import { type Bytes, bytesOf, runesOf, textOf } from './text/bytes';
import type { Value } from './values/value';

const MAX_REASON_LENGTH = 300;

export interface Template {
  /**
   * As in Go, the output is bytes, and some functions change the lists and maps that they are given: build `data`
   * anew for each render. Renders that share a budget are limited together, as well as one by one.
   * @throws TemplateError
   */
  render(data: Value, shared?: Budget): Buffer;
}

/**
 * Parses a template of Go's text/template, with the pure functions of sprig 2.22. An error may quote the data, so
 * `redact` is given its reason before that is cut short.
 * @throws TemplateError
 */
export function parseTemplate(
  name: string,
  text: string | Uint8Array,
  redact?: (reason: string) => string,
): Template {
  const source = bytesOf(text);
  const located = <T>(task: () => T): T => {
    try {
      return task();
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      const message = redact ? bytesOf(redact(textOf(error.message))) : error.message;
      throw locate(new Fault(message, error.offset), name, source);
    }
  };
  const program = located(() => {
    if (source.length > LIMITS.sourceBytes) fail(`the template is longer than ${LIMITS.sourceBytes} bytes`);
    return parse(bytesOf(name), source);
  });
  return {
    render(data, shared) {
      const budget = new Budget(LIMITS.steps, 'one render', shared);
      return Buffer.from(
        located(() => execute(program, data, budget)),
        'latin1',
      );
    },
  };
}

function locate({ offset = 0, message }: Fault, name: string, source: Bytes): TemplateError {
  const lines = source.slice(0, offset).split('\n');
  const column = runesOf(lines.at(-1) ?? '').length + 1;
  const reason = message.length > MAX_REASON_LENGTH ? `${message.slice(0, MAX_REASON_LENGTH)}...` : message;
  return new TemplateError(name, lines.length, column, textOf(reason));
}
