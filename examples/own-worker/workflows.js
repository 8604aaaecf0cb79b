import { log } from '@temporalio/workflow';

export * from 'gaffer/workflows';

/** Something of your own around Gaffer's workflows. It adds no command to their histories, so they still replay. */
export const interceptors = () => ({
  inbound: [
    {
      async execute(input, next) {
        const result = await next(input);
        if (result?.outcome) log.info(`Audit: task ${result.task.id} ended ${result.outcome.status}`);
        return result;
      },
    },
  ],
});
