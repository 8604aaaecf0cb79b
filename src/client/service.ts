import { serviceState, stopService } from '../worker/service/index.js';
import type { Core } from './api.js';
import type { Session } from './session.js';

export const serviceCalls = (session: Session): Pick<Core, 'up' | 'down' | 'status'> => ({
  up: () => session.revive(),
  down: () => stopService(session.home.dir),
  status: async () => serviceState(session.home.dir),
});
