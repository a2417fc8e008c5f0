import { readFile, statfs } from 'node:fs/promises';
import { totalmem } from 'node:os';
import { AGENT_PATHS, parseCpuList } from '@plinth/api-vino';
import type { NodeFacts } from '../plan/platform';
import { libvirt } from './libvirt';

export async function readNodeFacts(name: string, needsKvm: boolean): Promise<NodeFacts> {
  const { blocks, bavail, bsize } = await statfs(AGENT_PATHS.state);
  // Some sandboxes have a /dev/kvm on which no ordinary guest runs, so the processor is asked too.
  const hasKvm =
    needsKvm && /\b(vmx|svm)\b/.test(await readFile('/proc/cpuinfo', 'utf8')) && (await libvirt.hasKvm());
  return {
    name,
    hasKvm,
    onlineCpus: parseCpuList(await readFile('/sys/devices/system/cpu/online', 'utf8')) ?? [],
    memoryMiB: Math.floor(totalmem() / 2 ** 20),
    diskGiB: Math.floor((blocks * bsize) / 2 ** 30),
    freeDiskGiB: Math.floor((bavail * bsize) / 2 ** 30),
  };
}
