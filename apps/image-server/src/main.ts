import { writeFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { imagePathOf, originOf } from '@plinth/api-director';
import { downloadClient } from '@plinth/download';
import { createLogger, messageOf, version } from '@plinth/runtime';
import { Command, Option } from 'commander';
import { addressOf, isOwnAddress } from './io/address';
import { imageRoutes } from './io/server';
import { Store } from './io/store';
import { sourceOf } from './source';

const ADDRESS_CHECK_MS = 5000;

interface Common {
  readonly folder: string;
  readonly port: number;
  readonly report: string;
}

const log = createLogger('image-server', 'info');

const program = new Command('image-server')
  .description('image-server is the pod of an OpenStackProvisionServer. controlplane gives it its flags.')
  .version(`image-server ${version}`, '--version')
  .requiredOption('--folder <path>', 'Where the image is kept')
  .requiredOption('--port <number>', 'The port on which it is served', Number)
  .option('--report <file>', 'Where to leave the result, or the cause of a failure', '/dev/termination-log')
  .exitOverride(({ exitCode }) => process.exit(exitCode && 2));
const common = () => program.opts<Common>();

program
  .command('fetch')
  .description('Downloads and unpacks the image')
  .addOption(new Option('--url <url>', 'Where the image is').env('PLINTH_URL').makeOptionMandatory())
  .requiredOption('--node-address <ip>', 'The address to serve on without --interface')
  .option('--interface <name>', 'The interface whose address to serve on')
  .action(async (options: { url: string; nodeAddress: string; interface?: string }) => {
    const { folder, report } = common();
    const address = options.interface ? await addressOf(options.interface) : options.nodeAddress;
    const served = await new Store(folder)
      .fill(sourceOf(options.url), address, downloadClient({ verify: true }), log)
      .catch((error: unknown) => {
        throw new Error(`the image cannot be had: ${messageOf(error)}`);
      });
    log.info(served, 'fetched the image');
    writeFileSync(report, JSON.stringify(served));
  });

program
  .command('serve')
  .description('Serves the image until the node loses the address')
  .action(async () => {
    const { folder, port } = common();
    const image = await new Store(folder).served();
    const host = image.address;
    if (await isOwnAddress(host))
      log.info({ url: await imageRoutes(folder, image).listen({ host, port }) }, 'listening');
    while (await isOwnAddress(host)) await delay(ADDRESS_CHECK_MS);
    throw new Error(`the node no longer has the address ${host}`);
  });

program
  .command('probe')
  .description('Succeeds if the image is being served')
  .action(async () => {
    const { folder, port } = common();
    const image = await new Store(folder).served();
    const answers =
      (await isOwnAddress(image.address)) &&
      (await fetch(originOf(image.address, port) + imagePathOf(image), { method: 'HEAD' }).then(
        ({ ok }) => ok,
        () => false,
      ));
    process.exit(answers ? 0 : 1);
  });

// As the first process of its container, it would otherwise ignore these.
for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => process.exit(143));

program.parseAsync().then(
  () => process.exit(0),
  (error: unknown) => {
    log.error(messageOf(error));
    writeFileSync(common().report, messageOf(error));
    process.exit(1);
  },
);
