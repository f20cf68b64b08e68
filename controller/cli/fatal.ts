import { CommanderError } from 'commander'
import { ERRORS, toErrorData, type ErrorData } from '#lib/errors.ts'
import { errorLines } from '../report/error.ts'
import { printJson } from '../report/json.ts'
import { Screen } from '../report/screen.ts'
import { mask } from '../secrets/index.ts'

/** Reports an error that ends the command, and gives the exit status. */
export function reportFatal(thrown: unknown, json: boolean): number {
  const error = mask(thrown instanceof CommanderError ? usageError(thrown) : toErrorData(thrown))
  if (json) printJson({ type: 'error', error })
  else new Screen().printToStderr(errorLines(error))
  return ERRORS[error.code][0]
}

function usageError({ code, message }: CommanderError): ErrorData {
  if (code === 'commander.help') return { code: 'usage', message: 'Name one of these commands.' }
  // The value of a mistyped option may be a password.
  const [cause = '', guess] = message
    .replace(/^error: /, '')
    .replace(/^(unknown option '[^=]*)=.*'/, "$1'")
    .split('\n')
  const hint = guess?.replace(/^\((.*)\)$/, '$1') ?? 'Add --help to see what the command takes.'
  return { code: 'usage', message: cause.charAt(0).toUpperCase() + cause.slice(1), hint }
}
