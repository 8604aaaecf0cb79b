import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { eventually, isAlive, script, useWorld } from '../world/index.js';
import { canMount, Volume } from './volume.js';

const world = useWorld();

const where = canMount || process.env.CI ? describe : describe.skip;

where('on a small file system, where this machine grants a mount namespace', () => {
  let volume: Volume;
  beforeAll(async () => {
    volume = await Volume.create(world, '48m');
  });
  afterAll(() => volume?.close());

  async function codingRepo() {
    const gate = world.gate();
    return { gate, repo: await world.repo({ config: { agent: script(`echo kept > work.txt; ${gate.wait}`) } }) };
  }

  test.each([
    ['full', 'fill', 'makeRoom', /no space left on device.*Make room/],
    ['read-only', 'makeReadOnly', 'makeWritable', /read-only file system.*GAFFER_HOME/],
  ])(
    'a home that is %s refuses new runs with the fix, and a live run ships afterwards',
    async (_, spoil, mend, error) => {
      const { gate, repo } = await codingRepo();
      const { id } = await volume.json(['run', 'Do it.', '--detach'], { cwd: repo.dir });
      const pid = await gate.reached();
      await volume[spoil]();
      gate.open();
      await eventually(() => !isAlive(pid));

      const [refusal, checkup] = await Promise.all([
        volume.gaffer(['run', 'Do more.'], { cwd: repo.dir }),
        volume.json(['doctor']),
      ]).finally(() => volume[mend]());

      expect([refusal.exitCode, refusal.stderr]).toEqual([1, expect.stringMatching(error)]);
      expect(checkup.diagnoses).toContainEqual(expect.objectContaining({ subject: 'Home', status: 'broken' }));
      const { outcome, branch } = await volume.json(['attach', id]);
      expect(outcome).toMatchObject({ status: 'shipped' });
      expect(await repo.git('show', `${branch}:work.txt`)).toBe('kept');
    },
  );

  test('a stop ends the coder though the home is full, and the run ends with its work once there is room', async () => {
    const { gate, repo } = await codingRepo();
    const { id } = await volume.json(['run', 'Do it.', '--detach'], { cwd: repo.dir });
    const pid = await gate.reached();
    await volume.fill();
    const { exitCode, stderr } = await volume.gaffer(['stop', id]).finally(() => volume.makeRoom());
    expect(isAlive(pid)).toBe(false);
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/were ended.*no space left on device.*Make room/)]);

    const { outcome, branch } = await volume.json(['attach', id]);
    expect(outcome).toMatchObject({ status: 'stopped', reason: 'requested' });
    expect(gate.pids()).toEqual([pid]);
    expect(await repo.git('show', `${branch}:work.txt`)).toBe('kept');
  });

  test("work that a repository's full disk cannot take stays in its worktree, and is saved once there is room", async () => {
    const { gate, repo } = await codingRepo();
    await volume.sh(`mkdir disk && mount -t tmpfs -o size=2m tmpfs disk && git clone -q ${repo.dir} disk/repo`);
    const { id } = await volume.json(['run', 'Do it.', '--detach'], { cwd: `${volume.dir}/disk/repo` });
    await gate.reached();
    await volume.fill('disk');

    const { outcome, custody, workspace, warnings } = await volume.json(['stop', id]);
    expect([outcome.status, custody]).toEqual(['stopped', 'retained']);
    expect(warnings).toContainEqual({ kind: 'work_unsaved', message: expect.stringMatching(/no space left/i) });
    expect(await volume.sh(`cat ${workspace}/work.txt`)).toBe('kept');

    const { diagnoses } = await volume.json(['doctor', '--repo', `${volume.dir}/disk/repo`]);
    expect(diagnoses).toContainEqual(
      expect.objectContaining({ status: 'broken', message: '0 MiB free in the repository.' }),
    );

    await volume.makeRoom('disk');
    expect((await volume.json(['reconcile'])).unproven).toEqual([]);
    expect(await volume.sh(`git -C disk/repo show ${(await volume.json(['show', id])).branch}:work.txt`)).toBe('kept');
  });

  test("a run waits for room on its repository's disk, at the start and at delivery", async () => {
    const gate = world.gate();
    const checks = [{ name: 'test', command: `if [ -e work.txt ]; then ${gate.wait}; fi` }];
    const repo = await world.repo({
      config: { agent: script('echo kept > work.txt'), checks, deliver: 'merge', squash: false },
    });
    await volume.sh(`mkdir small && mount -t tmpfs -o size=2m tmpfs small && git clone -q ${repo.dir} small/repo`);
    await volume.fill('small');
    const { id } = await volume.json(['run', 'Do it.', '--detach'], { cwd: `${volume.dir}/small/repo` });
    await eventually(async () => (await volume.json(['show', id])).warnings.some(({ kind }) => kind === 'storage'));
    await volume.makeRoom('small');

    await gate.reached();
    await volume.fill('small');
    gate.open();
    await eventually(() => volume.sh(`grep -lis 'no space' home/runs/${id}/landers/*/stderr; true`));
    await volume.makeRoom('small');
    expect((await volume.json(['attach', id])).outcome.reason).toBe('checked');
    expect(await volume.sh('cd small/repo; git status --porcelain; cat work.txt')).toBe('kept');
  });

  test.each([
    ['and goes on', 'cat /dev/zero > dump; sleep 600'],
    ['and exits', 'cat /dev/zero > dump; true'],
  ])('a coder that fills the disk %s is stopped with its work, and the run beside it ships', async (_, fills) => {
    const { gate, repo } = await codingRepo();
    const { id } = await volume.json(['run', 'Do it.', '--detach'], { cwd: repo.dir });
    await gate.reached();
    const filler = await world.repo({ config: { agent: script(`echo kept > work.txt; ${fills}`) } });
    const { outcome, branch } = await volume.json(['run', 'Fill it.'], { cwd: filler.dir });
    gate.open();

    expect(outcome).toMatchObject({
      reason: 'disk_full',
      message: expect.stringMatching(/coder was filling.*new dump/),
    });
    expect(await filler.git('show', `${branch}:work.txt`)).toBe('kept');
    expect((await volume.json(['attach', id])).outcome.status).toBe('shipped');
  });

  test('gc makes room on a disk that is full', async () => {
    await volume.gaffer(['down']);
    const runs = await volume.json(['list']);
    for (const { id } of runs) await volume.gaffer(['settle', id, '--discard']);
    await volume.fill();
    const { removed, kept } = await volume.json(['gc', '--older-than', '0']);
    const free = await volume.sh('stat --file-system --format=%a .');
    await volume.makeRoom();
    expect([removed.runs.toSorted(), kept]).toEqual([runs.map(({ id }) => id).toSorted(), []]);
    expect(Number(free)).toBeGreaterThan(0);
  });

  test('a service that cannot start in a read-only home says why', async () => {
    await volume.gaffer(['down']);
    await volume.makeReadOnly();
    const { exitCode, stderr } = await volume.gaffer(['up']).finally(() => volume.makeWritable());
    expect([exitCode, stderr]).toEqual([1, expect.stringMatching(/read-only file system.*GAFFER_HOME/)]);
  });
});
