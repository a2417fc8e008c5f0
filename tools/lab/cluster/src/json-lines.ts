import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

/** Follows a log file, and parses each line once. Lines that are not JSON objects are skipped. */
export class JsonLines<T> {
  private readonly entries: T[] = [];

  constructor(
    private readonly path: string,
    private readonly convert: (value: unknown) => T,
    /** In bytes. What lies before it is not read. */
    private offset = 0,
  ) {}

  /** Every complete line so far. */
  read(): T[] {
    const file = openSync(this.path, 'r');
    try {
      const buffer = Buffer.alloc(fstatSync(file).size - this.offset);
      readSync(file, buffer, { position: this.offset });
      const length = buffer.lastIndexOf('\n') + 1;
      this.offset += length;
      for (const line of buffer.toString('utf8', 0, length).split('\n'))
        if (line.startsWith('{')) this.entries.push(this.convert(JSON.parse(line)));
    } finally {
      closeSync(file);
    }
    return [...this.entries];
  }
}
