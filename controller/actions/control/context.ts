import type { ArgsOf, Spec } from '../../../protocol/modules/spec.ts'
import type { Job } from '../../run/step.ts'
import type { ActionContext, ActionReply } from '../action.ts'

/** The actions that steer the run also see the run itself. */
export interface ControlContext extends ActionContext {
  job: Job
}

export type ControlAction<S extends Spec> = (
  args: ArgsOf<S>,
  context: ControlContext,
) => ActionReply | Promise<ActionReply>
