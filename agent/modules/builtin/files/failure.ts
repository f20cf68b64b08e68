import { NodemendError } from '../../../../protocol/errors.ts'

export function failure(message: string, hint: string): NodemendError {
  return new NodemendError('task-failed', message, { hint })
}

export function badArguments(message: string, hint: string): NodemendError {
  return new NodemendError('invalid-argument', message, { hint })
}

export function refuseBoth<Args>(args: Args, first: keyof Args & string, second: keyof Args & string): void {
  if (args[first] !== undefined && args[second] !== undefined) {
    throw badArguments(`\`${first}\` and \`${second}\` exclude each other.`, 'Keep one of them.')
  }
}
