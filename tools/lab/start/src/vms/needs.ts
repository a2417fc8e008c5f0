import { existsSync, mkdirSync, statfsSync } from 'node:fs';
import { freemem } from 'node:os';
import { nodeCache } from '@plinth/lab-node';

const GIB = 2 ** 30;
const MEMORY_GIB = 6;
const FIRST_RUN = { diskGiB: 12, minutes: 20 };
const LATER_RUN = { diskGiB: 4, minutes: 8 };

/** Says what the run needs, and throws if this machine lacks the processor, the memory or the disk. */
export function checkNeeds(say: (message: string) => void): void {
  const { root, debianDisk } = nodeCache();
  const { diskGiB, minutes } = existsSync(debianDisk) ? LATER_RUN : FIRST_RUN;
  say(
    `This needs root, ${MEMORY_GIB} GiB of memory, ${diskGiB} GiB of disk, and about ${minutes} minutes on two cores.`,
  );
  if (process.arch !== 'x64') throw new Error(`the guests are built for x86-64, and this is ${process.arch}`);
  if (freemem() < MEMORY_GIB * GIB)
    throw new Error(`only ${(freemem() / GIB).toFixed(1)} GiB of memory are available`);
  mkdirSync(root, { recursive: true });
  const { bavail, bsize } = statfsSync(root);
  if (bavail * bsize < diskGiB * GIB)
    throw new Error(
      `${root} has only ${((bavail * bsize) / GIB).toFixed(1)} GiB free; make room, or set PLINTH_CACHE`,
    );
}
