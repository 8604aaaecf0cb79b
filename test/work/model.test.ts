import { beforeAll, expect, test } from '@jest/globals';
import { brokenPromises } from '../chaos/audit.js';
import { Random } from '../chaos/random.js';
import { useWorld } from '../world/index.js';
import { MORNING_PROMISES, Morning } from './morning.js';

const world = useWorld();

// For a longer search: GAFFER_TEST_SEED=7 GAFFER_TEST_HANDS=10
const SEED = process.env.GAFFER_TEST_SEED ?? '1';
const HANDS = Number(process.env.GAFFER_TEST_HANDS ?? 1);

const broken = [];
let evidence;

beforeAll(async () => {
  const random = new Random(SEED);
  const morning = await new Morning(world, 'T', random).open();
  const audit = async (faults = []) => {
    evidence = await morning.evidence();
    broken.push(...faults, ...brokenPromises(evidence, MORNING_PROMISES));
    return broken.length === 0;
  };
  await morning.look();
  const actions = [...Object.keys(morning.withGaffer), ...Object.keys(morning.byHand), 'run', 'merge'];
  for (const action of Array.from({ length: HANDS }, () => random.shuffled(actions)).flat()) {
    if (!(await morning.act(action))) continue;
    await morning.look();
    if (!(await audit()) || (!random.below(2) && !(await audit(await morning.followNext())))) break;
  }
}, HANDS * 600_000);

test('whatever a person does with the work, in whatever order, the views agree with git and nothing is lost', () => {
  expect(broken.length > 0 ? `${broken.join('\n')}\n${JSON.stringify(evidence, null, 1)}` : '').toBe('');
  expect(evidence.moves.length).toBeGreaterThan(0);
});

const task = { id: 'X', state: 'ready', shown: [], kinds: ['ready'], files: ['X.say-1-good'], isHeld: true, said: [] };
const move = { tree: 'tree', added: [], history: [] };
const SPOILT = [
  { tasks: [{ ...task, shown: ['landed'] }] },
  { tasks: [{ ...task, state: 'landed', kinds: [] }] },
  { gone: [task] },
  { tasks: [{ ...task, said: ['say-2-good'] }] },
  { moves: [move] },
  { moves: [{ ...move, history: ['private-1'] }], passed: ['tree'] },
];

test.each(Object.keys(MORNING_PROMISES).map((promise, at) => [promise, SPOILT[at]]))(
  'the audit can fail: %s',
  (promise, spoilt) => {
    const sound = { tasks: [task], gone: [], main: [], moves: [], passed: [], reviewed: [] };
    expect(brokenPromises({ ...sound, ...spoilt }, MORNING_PROMISES)).toEqual([promise]);
  },
);
