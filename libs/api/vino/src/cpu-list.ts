const MAX_CPU = 8191;

/** Reads a list such as `0-3,8,^2`, where `^` takes CPUs out again. Undefined if it is not such a list. */
export function parseCpuList(text: string): number[] | undefined {
  const listed = new Set<number>();
  const excepted = new Set<number>();
  const items = text.split(',').filter((item) => item.trim());
  if (items.length > MAX_CPU) return undefined;
  for (const item of items) {
    const [, except, first, last = first] = /^(\^)?(\d+)(?:-(\d+))?$/.exec(item.replace(/\s/g, '')) ?? [];
    if (first === undefined || Number(first) > Number(last) || Number(last) > MAX_CPU) return undefined;
    for (let cpu = Number(first); cpu <= Number(last); cpu++) (except ? excepted : listed).add(cpu);
  }
  return [...listed].filter((cpu) => !excepted.has(cpu)).sort((a, b) => a - b);
}
