import {
  clip,
  currentState,
  done,
  failed,
  isReady,
  mergeConditions,
  notStarted,
  readinessConditions,
  ready,
  severityConditions,
  stalled,
  standardCondition,
  stateConditions,
  stepCondition,
  summarize,
  waiting,
} from '.';
import { textOf } from './index';
import { reportedCauses, textOf } from './outcome';

const time = (second) => `2026-01-01T00:00:0${second}Z`;
const at = (second, generation = 1) => ({ now: new Date(time(second)), generation });
const brief = (conditions) => conditions.map(({ type, status }) => `${type}=${status}`);

describe('outcomes', () => {
  test('the gravest wins, with the messages of its equals', () => {
    const outcomes = [waiting('W', 'w'), stalled('A', 'a'), failed('F', 'f'), stalled('B', 'b'), done];
    expect(summarize(outcomes)).toMatchObject({ kind: 'stalled', reason: 'A' });
    expect(textOf(summarize(outcomes))).toBe('a; b');
    expect(summarize([done], ready('Fine', 'all well'))).toEqual(ready('Fine', 'all well'));
  });

  test('the status lists each distinct cause with its own parts, and the text is made from them', () => {
    const awaited = { kind: 'Secret', name: 'keys' };
    const mtu = stalled('InvalidSpec', 'spec.mtu is too low', { remedy: 'raise it', field: 'spec.mtu' });
    const outcome = summarize([summarize([mtu, stalled('KeysLost', 'the keys are gone', { awaited })]), mtu]);
    expect(textOf(outcome)).toBe('spec.mtu is too low; raise it; the keys are gone');
    expect(reportedCauses(outcome)).toEqual([
      { reason: 'InvalidSpec', cause: 'spec.mtu is too low', remedy: 'raise it', field: 'spec.mtu' },
      { reason: 'KeysLost', cause: 'the keys are gone', awaited },
    ]);
    expect(reportedCauses(ready('Fine', 'all well'))).toBeUndefined();
  });

  test('messages stay short, and are never cut inside a character', () => {
    const many = Array.from({ length: 900 }, (_, index) => waiting('W', `${index}`));
    expect(textOf(summarize(many))).toBe('0; 1; 2; 3; 4 and 895 more');
    expect(clip('😀'.repeat(3000))).toBe(`${'😀'.repeat(2047)}…`);
  });
});

describe('readiness', () => {
  test.each([
    [done, ['Ready=True']],
    [waiting('W', ''), ['Ready=False', 'Reconciling=True']],
    [failed('F', ''), ['Ready=False', 'Reconciling=True']],
    [stalled('S', ''), ['Ready=False', 'Stalled=True']],
  ])('%j gives %j', (outcome, expected) => {
    expect(brief(readinessConditions([], outcome, at(0)))).toEqual(expected);
  });

  test('Ready counts only for the current generation', () => {
    const status = { observedGeneration: 1, conditions: readinessConditions([], done, at(0)) };
    expect(isReady({ metadata: { generation: 1 }, status })).toBe(true);
    expect(isReady({ metadata: { generation: 2 }, status })).toBe(false);
    expect(isReady({ metadata: {} })).toBe(false);
  });
});

describe('the standard dialect', () => {
  const condition = (previous, status, message, second) =>
    standardCondition(previous, { type: 'A', status, reason: 'R', message }, at(second, second));

  test('the time moves with the status alone', () => {
    const first = condition([], 'False', 'one', 1);
    expect(condition([first], 'False', 'two', 2)).toMatchObject({
      lastTransitionTime: time(1),
      observedGeneration: 2,
    });
    expect(condition([first], 'True', 'one', 2).lastTransitionTime).toBe(time(2));
  });

  test("another writer's conditions keep their place", () => {
    const before = { type: 'X', status: 'True' };
    const after = { type: 'Y', status: 'False' };
    const next = condition([], 'True', '', 2);
    expect(mergeConditions([before, condition([], 'False', '', 1), after], [next])).toEqual([
      before,
      next,
      after,
    ]);
  });
});

describe('the state dialect', () => {
  const enter = (previous, type, outcome, second) =>
    stateConditions(
      previous,
      { type, reason: outcome.reason, message: textOf(outcome) },
      outcome,
      at(second),
    );

  test('one state is true, earlier ones stay, and readiness comes last', () => {
    const first = enter(undefined, 'Error', stalled('Bad', 'bad'), 1);
    const second = enter(first, 'Configured', ready('Good', 'good'), 2);
    expect(brief(first)).toEqual(['Empty=False', 'Error=True', 'Ready=False', 'Stalled=True']);
    expect(brief(second)).toEqual(['Empty=False', 'Error=False', 'Configured=True', 'Ready=True']);
    expect(second[0].reason).toBe('CommonInit');
    expect(currentState(second)).toMatchObject({ type: 'Configured', lastTransitionTime: time(2) });
  });

  test('time alone changes nothing, and a new message moves only the heartbeat', () => {
    const first = enter(undefined, 'Waiting', waiting('W', 'one'), 1);
    expect(enter(first, 'Waiting', waiting('W', 'one'), 2)).toEqual(first);
    expect(currentState(enter(first, 'Waiting', waiting('W', 'two'), 2))).toMatchObject({
      message: 'two',
      lastHearbeatTime: time(2),
      lastTransitionTime: time(1),
    });
  });
});

describe('the severity dialect', () => {
  const list = (previous, steps, second, stalledTypes = []) =>
    severityConditions(previous, steps, {
      now: at(second).now,
      outcomes: new Map(stalledTypes.map((type) => [type, stalled('Broken', '')])),
    });
  const waits = (type) => stepCondition(type, waiting('W', `${type} waits`));

  test('Ready comes first and is true when all steps are', () => {
    const conditions = list([], [stepCondition('ZReady', done), stepCondition('AReady', done)], 1);
    expect(brief(conditions)).toEqual(['Ready=True', 'AReady=True', 'ZReady=True']);
    expect(conditions[0].message).toBe('Setup complete');
  });

  test('an error outranks a wait, which outranks a step not started', () => {
    const steps = [notStarted('A', 'a'), waits('B'), stepCondition('C', stalled('S', 'broken'))];
    expect(list([], steps, 1, ['C'])[0]).toMatchObject({
      reason: 'Error',
      severity: 'Warning',
      message: 'broken',
    });
    expect(brief(list([], steps, 1, ['C']))).toContain('Stalled=True');
    expect(list([], steps.slice(0, 2), 1)[0]).toMatchObject({ reason: 'Requested', severity: 'Info' });
    expect(list([], steps.slice(0, 1), 1)[0]).toMatchObject({ status: 'Unknown', message: 'Setup started' });
  });

  test('a step that needs a person outranks a later error that may pass', () => {
    const lost = stepCondition('Keys', stalled('S', 'keys lost'));
    const passing = stepCondition('DB', failed('F', 'HTTP 500'));
    const conditions = list(list([], [lost], 1, ['Keys']), [passing, lost], 2, ['Keys']);
    expect(conditions.map(({ type, message }) => `${type}: ${message}`)).toEqual([
      'Ready: keys lost',
      'DB: HTTP 500',
      'Keys: keys lost',
      'Stalled: keys lost',
    ]);
  });

  test('the latest transition wins a tie, and an idle pass changes nothing', () => {
    const second = list(list([], [waits('A')], 1), [waits('A'), waits('B')], 2);
    expect(second[0]).toMatchObject({ message: 'B waits', lastTransitionTime: time(2) });
    expect(list(second, [waits('A'), waits('B')], 3)).toEqual(second);
  });
});
