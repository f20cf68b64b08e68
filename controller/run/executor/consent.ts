import { NodemendError } from '#lib/errors.ts'
import type { UserIO } from '../../model/options.ts'

export async function askToGoOn(question: string, { yes, ask }: UserIO): Promise<void> {
  if (yes) return
  if (!ask) {
    throw new NodemendError('needs-yes', 'this needs a confirmation, and there is no terminal to ask on', {
      hint: 'Read the plan with --check --diff, then add --yes.',
    })
  }
  if (!/^y(?:es)?$/i.test((await ask(`${question} [y/N] `)).trim()))
    throw new NodemendError('interrupted', 'the plan was declined')
}
