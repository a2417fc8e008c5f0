import type { NetConfig } from '@plinth/api-director';
import { sortedEntries } from '@plinth/api-kubernetes';

/** A row for each address that the NetConfigs publish. */
export function addressTable(configs: readonly NetConfig[]): string {
  const rows = configs.flatMap(({ status }) =>
    sortedEntries(status?.hosts).flatMap(([hostname, { ipaddresses, ovnBridgeMacAdresses }]) =>
      [...sortedEntries(ipaddresses), ...sortedEntries(ovnBridgeMacAdresses)].map((address) => [
        hostname,
        ...address,
      ]),
    ),
  );
  const table = [['HOST', 'NETWORK', 'ADDRESS'], ...rows];
  const widthOf = (column: number) =>
    table.reduce((width, row) => Math.max(width, row[column]?.length ?? 0), 0);
  const widths = [widthOf(0), widthOf(1)];
  return table
    .map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('   '))
    .join('\n');
}
