import { NodemendError } from '../../../../protocol/errors.ts'

export function refuse(cause: string, hint: string): never {
  throw new NodemendError('refused', cause, { hint })
}
