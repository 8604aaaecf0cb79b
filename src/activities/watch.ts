import { Context } from '@temporalio/activity';
import { watchPass } from '../board/watch/pass.js';
import type { WatchPass } from '../domain/watch.js';
import { WatchFolder } from '../store/watch-folder.js';
import { runWorkflows } from '../temporal/run-workflows.js';
import { retireIfIdle } from '../temporal/watch-schedule.js';
import { heartbeating } from './context.js';
import type { Host } from './types.js';

export const watchActivities = ({ home, client, server }: Host) => ({
  async watchPass({ id }: { id: string }): Promise<WatchPass> {
    const watch = new WatchFolder(home, id);
    const signal = Context.current().cancellationSignal;
    const workflows = runWorkflows(server, async () => client);
    const pass = () => watchPass(watch, workflows, signal).finally(() => retireIfIdle(client, watch));
    return heartbeating(
      () => ({ watch: id }),
      () => watch.locked(pass, signal),
    );
  },
});
