/** Every error a user can meet: the exit status it leads to, and what it means. docs/errors.md is made from this. */
export const ERRORS = {
  usage: [4, 'The command line is incomplete, contradicts itself, or gives a variable a wrong name or value.'],
  'unreadable-file': [4, 'A file on your machine is missing, unreadable, too large or not text.'],
  'invalid-yaml': [4, 'A file is not valid YAML, is nested too deeply, or has aliases that expand too far.'],
  'invalid-inventory': [4, 'An inventory, a variables file, ansible.cfg or an SSH setting has a mistake.'],
  'invalid-playbook': [4, 'A playbook has an unknown keyword or module, or a value of the wrong kind.'],
  'invalid-checks': [4, 'A file of your own checks has an unknown keyword, a wrong value, or an id that is taken.'],
  'invalid-argument': [
    4,
    'A module argument is unknown, missing or of the wrong type. `nodemend modules NAME` lists them.',
  ],
  'invalid-template': [4, 'A template or expression has a syntax error, or names an unknown filter or test.'],
  'no-hosts': [4, 'A host pattern or `--limit` is malformed or matches no host. `nodemend inventory` lists the hosts.'],
  vault: [4, 'None of the passwords that you gave opens a vault, or the vault is damaged.'],
  'needs-yes': [4, 'There is no terminal to ask for your confirmation. Read the plan, and then add `--yes`.'],
  'unknown-run': [4, 'No run with that id is stored on this machine. `nodemend runs` lists the stored runs.'],
  'newer-format': [4, 'A newer version of nodemend wrote this stored file. Upgrade nodemend to read it.'],
  unreachable: [3, 'The host did not answer, or the connection was lost and could not be made again.'],
  'host-key': [3, "The host's SSH key is unknown, has changed or is revoked."],
  authentication: [3, 'The host accepted none of the SSH keys or passwords that nodemend offered.'],
  sudo: [1, 'sudo refused the user, needs a password (pass `-K`), or demands a terminal.'],
  'agent-start': [1, 'The agent could not be stored or started on the host, or no JavaScript runtime fits the host.'],
  protocol: [1, 'A host sent something that is not a valid message, or sent too much.'],
  locked: [1, 'Another run is using the host, the cluster or this run. Wait for it, or stop it with `nodemend abort`.'],
  'undefined-variable': [1, 'A template uses a variable that has no value. Check the spelling, or set it with `-e`.'],
  'unknown-value': [1, 'A preview needs the output of a command that it did not run, so the task is shown as unknown.'],
  'template-failed': [1, 'A template or expression is valid, but failed with the values that it was given.'],
  'task-failed': [
    1,
    'A module could not do what the task asks, or a command failed. Fix the cause, and resume the run.',
  ],
  refused: [1, 'A safety check found that the next step would be unsafe, so that step was not started.'],
  'mount-in-the-way': [1, 'A folder to delete, copy or move has a file system mounted in it. No flag overrides this.'],
  'api-unreachable': [1, 'No Kubernetes API server answered. `nodemend doctor` can look for the cause.'],
  'api-error': [1, 'The Kubernetes API, etcd or the container runtime refused a request.'],
  timeout: [1, 'A task took too long, or something that it waited for did not happen in time.'],
  incomplete: [1, "Some of doctor's checks crashed or timed out, so its report may miss a problem."],
  'not-live': [1, 'The step needs a running host, but `nodemend_root` points at a folder. The step is skipped.'],
  'in-doubt': [1, 'A command was started, but it is not known how it ended. Look at the host before you resume.'],
  conflict: [1, 'Someone else has changed a file or an object since nodemend read or wrote it.'],
  irreversible: [1, 'The run cannot be rolled back: a change cannot be undone, or a saved copy is missing or damaged.'],
  interrupted: [1, 'The run was stopped by Ctrl-C, a signal or `nodemend abort`, or you declined its plan.'],
  bug: [1, 'nodemend itself has a bug. Please report it, with the stack trace that comes with the error.'],
} as const satisfies Record<string, readonly [exit: number, meaning: string]>

export type ErrorCode = keyof typeof ERRORS

/** A place in a file. Lines and columns count from 1. */
export interface Place {
  file: string
  line?: number
  column?: number
}

/** An error as it travels over the wire and in events. */
export interface ErrorData {
  code: ErrorCode
  message: string
  /** The next step. */
  hint?: string
  place?: Place
  stack?: string
}

export class NodemendError extends Error {
  readonly code: ErrorCode
  readonly hint: string | undefined
  place: Place | undefined

  constructor(code: ErrorCode, message: string, details: { hint?: string; place?: Place; stack?: string } = {}) {
    super(message)
    this.code = code
    this.hint = details.hint
    this.place = details.place
    if (details.stack) this.stack = details.stack
  }
}

/** Several mistakes that were found in one pass. To code that wants one error, it is the first. */
export class ManyErrors extends NodemendError {
  readonly all: NodemendError[]

  constructor(first: NodemendError, others: NodemendError[]) {
    super(first.code, first.message, first)
    this.all = [first, ...others]
  }
}

export function isError(error: unknown, ...codes: ErrorCode[]): error is NodemendError {
  return error instanceof NodemendError && codes.includes(error.code)
}

/** Undefined if the work, which must be synchronous, fails with this code. Any other error passes. */
export function tolerating<T>(code: ErrorCode, work: () => T): T | undefined {
  try {
    return work()
  } catch (error) {
    if (isError(error, code)) return undefined
    throw error
  }
}

/** The `ENOENT` of a failed system call, if that is what this is. */
export function errnoOf(error: unknown): string | undefined {
  const code = error instanceof Error && 'code' in error ? error.code : undefined
  return typeof code === 'string' && /^E[A-Z0-9]+$/.test(code) ? code : undefined
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

const ERRNO_HINTS: Record<string, string> = {
  EACCES: 'Check the permissions, or set `become: true`.',
  EPERM: 'Check the permissions, or set `become: true`.',
  ENOSPC: 'Free some space on that file system and run again.',
  EROFS: 'Mount that file system read-write and run again.',
}

export function toErrorData(error: unknown): ErrorData {
  if (error instanceof NodemendError) {
    const { code, message, hint, place } = error
    return { code, message, hint, place, stack: code === 'bug' ? error.stack : undefined }
  }
  const errno = errnoOf(error)
  if (errno) return { code: 'task-failed', message: messageOf(error), hint: ERRNO_HINTS[errno] }
  return { code: 'bug', message: messageOf(error), stack: error instanceof Error ? error.stack : undefined }
}

/** The data may come from a host, so nothing of another type is let through. */
export function fromErrorData({ code, message, hint, place, stack }: ErrorData): NodemendError {
  const text = (value: unknown) => (typeof value === 'string' ? value : undefined)
  const isPlace = text(place?.file) && [place?.line, place?.column].every((part) => Number.isInteger(part ?? 0))
  return new NodemendError(text(code) && Object.hasOwn(ERRORS, code) ? code : 'protocol', text(message) ?? 'an error', {
    hint: text(hint),
    place: isPlace ? place : undefined,
    stack: text(stack),
  })
}

export function formatPlace({ file, line, column }: Place): string {
  return [file, line, column].filter((part) => part !== undefined).join(':')
}

export function isLostHost(error: { code: string } | undefined): boolean {
  return ['unreachable', 'host-key', 'authentication'].includes(error?.code ?? '')
}

export function refuse(cause: string, hint: string): never {
  throw new NodemendError('refused', cause, { hint })
}

/** An error's message, with the file that it is about. */
export function messageWithPlace(error: unknown): string {
  const place = error instanceof NodemendError && error.place
  return place ? `${formatPlace(place)}: ${messageOf(error)}` : messageOf(error)
}

/** A module could not do its work. A safety check uses `refuse`. */
export function failure(message: string, hint: string): NodemendError {
  return new NodemendError('task-failed', message, { hint })
}

export function badUsage(message: string, hint?: string): NodemendError {
  return new NodemendError('usage', message, { hint })
}

export function badArguments(message: string, hint?: string): NodemendError {
  return new NodemendError('invalid-argument', message, { hint })
}

export function refuseBoth<Args>(args: Args, first: keyof Args & string, second: keyof Args & string): void {
  if (args[first] !== undefined && args[second] !== undefined) {
    throw badArguments(`\`${first}\` and \`${second}\` exclude each other.`, 'Keep one of them.')
  }
}

export function invalidInventory(message: string, hint?: string, place?: Place): NodemendError {
  return new NodemendError('invalid-inventory', message, { hint, place })
}

/** Trying again helps with none of these, and would lose the stack trace. */
export function isProgrammingError(error: unknown): boolean {
  return isError(error, 'bug') || [TypeError, ReferenceError, RangeError].some((type) => error instanceof type)
}
