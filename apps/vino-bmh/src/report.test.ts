import { network, set } from '../test/fixtures';
import { given, recorded } from '../test/plans';
import { plan } from './plan';
import { report } from './report';

function statusOf(inputs) {
  const results = plan(inputs).steps.map((step) => ({ step, outcome: step.outcome }));
  const { conditions, causes } = report({ ...inputs, pods: [] }, results, new Date(0));
  return { causes, reasons: Object.fromEntries(conditions.map(({ type, reason }) => [type, reason])) };
}

test("Stalled has the real reason, and the original's conditions keep the original's", () => {
  const { reasons } = statusOf(given({ networks: [network(0, { staticAllocationStop: '10.0.0.10' })] }));
  expect(reasons).toMatchObject({
    Stalled: 'RangeExhausted',
    Ready: 'ReconciliationFailed',
    BMHReady: 'ReconciliationFailed',
  });
});

test('Reconciling has the real reason, and the cause names the object that is awaited', () => {
  expect(statusOf(given({}, { daemonSetTemplate: undefined }))).toMatchObject({
    reasons: { Reconciling: 'TemplateNotFound', Ready: 'Progressing', DaemonSetReady: 'Progressing' },
    causes: [{ remedy: 'create it', awaited: { kind: 'ConfigMap', name: 'vino-daemonset-template' } }],
  });
});

test('each invalid set is a cause, with its field', () => {
  const nodes = [set({ name: 'a', count: -1 }), set({ name: 'b', bootInterfaceName: 'none' })];
  expect(statusOf(given({ nodes })).causes).toMatchObject([
    { reason: 'InvalidSpec', field: 'spec.nodes[0].count' },
    { reason: 'InvalidSpec', field: 'spec.nodes[1].bootInterfaceName' },
  ]);
});

test.each([
  ['TemplateNotParsed', '{{ if }}'],
  ['TemplateNotRendered', '{{ .Nope }}'],
])('%s names the Secret and the line', (reason, action) => {
  expect(statusOf(recorded(given({}, { text: `one\n${action}` }))).causes).toMatchObject([
    { reason, line: 2, awaited: { kind: 'Secret', namespace: 'ns', name: 'template' } },
  ]);
});
