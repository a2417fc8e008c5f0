import { messageOf } from '@plinth/runtime';
import { fastify, type FastifyError, type FastifyInstance, type FastifyRequest } from 'fastify';
import type { Logger } from 'pino';
import { metadataXml, serviceDocument } from '../redfish/odata';
import { errorBody, Refusal } from '../redfish/refusal';
import { bootChangeIn, mediaRequestIn, resetTypeIn, verifiesMediaIn } from '../redfish/requests';
import * as resources from '../redfish/resources';
import type { Authenticator } from './authenticator';
import type { Vm } from './vm';
import type { Vms } from './vms';

export interface RedfishOptions {
  readonly vms: Vms;
  readonly authenticator: Authenticator;
  readonly log: Logger;
  /** Whether the agent knows what libvirt has. Until then it would give wrong power states. */
  readonly isCurrent: () => boolean;
  /** A request has changed what the record's status shows, or has failed. */
  readonly onChange: () => void;
  readonly onResponse: (method: string, code: number, seconds: number) => void;
}

type VmRequest = FastifyRequest<{ Params: { vm: string; id: string } }>;

const { ROOT, collection } = resources;
const OPEN_PATHS = ['/redfish', ROOT];
const MAX_BODY_BYTES = 16_384;

const notFound = (what: string) => new Refusal(404, 'ResourceMissingAtURI', `there is no ${what}`);

function refusalOf(error: FastifyError): Refusal {
  if (error instanceof Refusal) return error;
  const { statusCode = 500 } = error;
  return new Refusal(statusCode, statusCode < 500 ? 'GeneralError' : 'InternalError', messageOf(error));
}

function baseOf({ authenticator, log, isCurrent, onChange, onResponse }: RedfishOptions): FastifyInstance {
  const app = fastify({
    bodyLimit: MAX_BODY_BYTES,
    routerOptions: { ignoreTrailingSlash: true, maxParamLength: 253 },
  });
  app.addHook('onRequest', async ({ routeOptions, headers }, reply) => {
    reply.header('odata-version', '4.0').header('cache-control', 'no-store');
    if (OPEN_PATHS.includes(routeOptions.url ?? '')) return;
    if (!(await authenticator.accepts(headers.authorization))) {
      reply.header('www-authenticate', 'Basic realm="vino", charset="UTF-8"');
      throw new Refusal(401, 'NoValidSession', 'the user name or the password is wrong or missing');
    }
    if (isCurrent()) return;
    reply.header('retry-after', '5');
    throw new Refusal(503, 'ServiceTemporarilyUnavailable', 'libvirt is not running on this node');
  });
  app.addHook('onResponse', ({ method }, { statusCode, elapsedTime }, done) => {
    onResponse(method, statusCode, elapsedTime / 1000);
    done();
  });
  app.setNotFoundHandler(({ method, url }) => {
    throw notFound(`${method} for ${url}`);
  });
  app.setErrorHandler<FastifyError>((error, { method, url }, reply) => {
    const refusal = refusalOf(error);
    if (refusal.status === 500) {
      log.error({ method, url, error }, 'a Redfish request failed');
      onChange();
    }
    return reply.code(refusal.status).send(errorBody(refusal));
  });
  return app;
}

export function redfishRoutes(options: RedfishOptions): FastifyInstance {
  const { vms, log, onChange } = options;
  const app = baseOf(options);
  const isServed = (vm: Vm | undefined, { protocol }: FastifyRequest) =>
    vm !== undefined && (protocol === 'https' || vm.state.spec.plainHttp === true);
  const namesFor = (request: FastifyRequest) =>
    vms.status.map(({ name }) => name).filter((name) => isServed(vms.get(name), request));

  function vmOf(request: VmRequest): Vm {
    const vm = vms.get(request.params.vm);
    if (vm && isServed(vm, request)) return vm;
    throw notFound(`system ${request.params.vm}${vm ? ' without TLS' : ''}`);
  }
  const get = (path: string, render: (vm: Vm, request: VmRequest) => object) =>
    app.get(ROOT + path, (request: VmRequest) => render(vmOf(request), request));
  const change = (
    method: 'POST' | 'PATCH',
    path: string,
    act: (vm: Vm, body: unknown, signal: AbortSignal) => Promise<void>,
  ) =>
    app.route<{ Params: VmRequest['params'] }>({
      method,
      url: ROOT + path,
      async handler(request, reply) {
        const gone = new AbortController();
        reply.raw.once('close', () => gone.abort());
        await act(vmOf(request), request.body, gone.signal);
        return reply.code(204).send();
      },
    });

  app.get('/redfish', () => ({ v1: `${ROOT}/` }));
  app.get(ROOT, resources.serviceRoot);
  app.get(`${ROOT}/$metadata`, (_request, reply) => reply.type('application/xml').send(metadataXml()));
  app.get(`${ROOT}/odata`, serviceDocument);
  app.get(`${ROOT}/SessionService`, resources.sessionService);
  app.get(`${ROOT}/SessionService/Sessions`, () => collection('/SessionService/Sessions', 'Session', []));
  app.get(`${ROOT}/Systems`, (request) => collection('/Systems', 'ComputerSystem', namesFor(request)));
  app.get(`${ROOT}/Managers`, (request) => collection('/Managers', 'Manager', namesFor(request)));
  get('/Managers/:vm', ({ state }) => resources.manager(state));
  get('/Systems/:vm', ({ state, isOn }) => resources.system(state, isOn));
  get('/Systems/:vm/EthernetInterfaces', ({ name, state }) =>
    collection(
      `/Systems/${name}/EthernetInterfaces`,
      'EthernetInterface',
      Object.keys(state.spec.interfaces),
    ),
  );
  get('/Systems/:vm/EthernetInterfaces/:id', ({ state }, { params: { id } }) => {
    const port = state.spec.interfaces.find((_, index) => String(index) === id);
    if (!port) throw notFound(`interface ${id}`);
    return resources.ethernetInterface(state, id, port.mac);
  });
  get('/Systems/:vm/VirtualMedia', ({ name }) =>
    collection(`/Systems/${name}/VirtualMedia`, 'VirtualMedia', ['Cd']),
  );
  get('/Systems/:vm/VirtualMedia/Cd', ({ state }) => resources.virtualCd(state));

  change('PATCH', '/Systems/:vm', async (vm, body) => {
    const { firmware } = vm.state;
    await vm.setBoot(bootChangeIn(body));
    if (vm.state.firmware !== firmware) onChange();
  });
  change('POST', '/Systems/:vm/Actions/ComputerSystem.Reset', async (vm, body) => {
    const type = resetTypeIn(body);
    await vm.reset(type);
    log.info({ vm: vm.name, type }, 'reset a VM');
  });
  const drive = '/Systems/:vm/VirtualMedia/Cd';
  change('PATCH', drive, (vm, body) => vm.setVerifiesMedia(verifiesMediaIn(body)));
  change('POST', `${drive}/Actions/VirtualMedia.InsertMedia`, (vm, body, signal) =>
    vm.insertMedia(mediaRequestIn(body), signal),
  );
  change('POST', `${drive}/Actions/VirtualMedia.EjectMedia`, (vm) => vm.ejectMedia());
  return app;
}
