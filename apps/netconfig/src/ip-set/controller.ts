import { describeState, IpSet } from '@plinth/api-director';
import { own } from '@plinth/api-kubernetes';
import { defineController, type Plan } from '@plinth/runtime';
import { assess, type Assessment } from './assess';
import { gather, type Inputs, STATES } from './gather';
import { planMirror } from './mirror';

type IpSetPlan = Plan & Assessment;

function plan(inputs: Inputs): IpSetPlan {
  if (inputs.mirror) return planMirror(inputs.mirror.live, inputs.mirror.claims);
  const { hosts, outcome } = assess(inputs);
  // Dropping a host or a subnet follows from the set's own spec. Any other change of address rests on what was read.
  const changesAnAddress = Object.entries(hosts ?? {}).some(([hostname, { ipaddresses }]) =>
    inputs.sources.some(({ subnet }) => {
      const shown = own(own(inputs.set.status?.hosts, hostname)?.ipaddresses, subnet);
      return shown !== undefined && shown !== own(ipaddresses, subnet);
    }),
  );
  return { steps: [{ id: 'hosts', outcome }], irreversible: changesAnAddress, hosts, outcome };
}

function report({ set, sources }: Inputs, { hosts, outcome }: IpSetPlan, now: Date): IpSet['status'] {
  const complete = Object.values(hosts ?? {}).filter(({ ipaddresses }) =>
    sources.every(({ subnet }) => own(ipaddresses, subnet) !== undefined),
  );
  return {
    ...describeState(set, outcome, STATES, now).fields,
    hosts,
    reserved: complete.length,
    networks: sources.length,
  };
}

export const ipSetController = defineController({
  kind: IpSet,
  gather,
  pause: (inputs) => inputs.pause,
  plan,
  report: (inputs, _results, now, planned) => report(inputs, planned, now),
  reportFailure: (set, failure, now) => ({
    ...set.status,
    ...describeState(set, failure, STATES, now).fields,
  }),
});
