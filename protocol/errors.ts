/** Every error a user can meet: the exit status it leads to, and what it means. docs/errors.md is made from this. */
export const ERRORS = {
  usage: [4, 'The command line is incomplete or contradicts itself.'],
  'unreadable-file': [4, 'A file on the controller is missing, unreadable, too large or not text.'],
  'invalid-yaml': [4, 'A file is not well-formed YAML, or goes past a limit of depth or alias expansion.'],
  'invalid-inventory': [4, 'An inventory, a variables file or ansible.cfg cannot be understood.'],
  'invalid-playbook': [4, 'A playbook has an unknown keyword or module, or a value of the wrong shape.'],
  'invalid-argument': [4, 'A module argument is unknown, missing or of the wrong type.'],
  'invalid-template': [4, 'A template or expression has a syntax error, or names an unknown filter or test.'],
  'no-hosts': [4, 'A host pattern or --limit is malformed or matches nothing.'],
  vault: [4, 'Vault data is damaged, or no given password opens it.'],
  'needs-yes': [4, 'A confirmation is needed and there is no terminal to ask on.'],
  'unknown-run': [4, 'No stored run has that id.'],
  'newer-format': [4, 'Stored state was written by a newer nodemend.'],
  unreachable: [3, 'The host did not answer, or the connection was lost for good.'],
  'host-key': [3, 'The host key is unknown, changed or revoked.'],
  authentication: [3, 'The host accepted none of the offered credentials.'],
  sudo: [1, 'sudo refused, needs a password or needs a terminal.'],
  'agent-start': [1, 'No runtime fits the host, or the agent could not be stored or started there.'],
  protocol: [1, 'The other side sent something that is not a valid message, or too much of it.'],
  locked: [1, 'Another run holds the lock of the host, the run or the cluster.'],
  'undefined-variable': [1, 'A template uses a variable that has no value.'],
  'unknown-value': [1, 'A preview needs the result of a command that it did not run. A task then counts as unknown.'],
  'template-failed': [1, 'A template or expression could not be evaluated with these values.'],
  'task-failed': [1, 'A module could not do what the task asks.'],
  refused: [1, 'A safety check stopped the run before the step it guards.'],
  'mount-in-the-way': [1, 'A recursive delete or copy would cross a mount point.'],
  'api-unreachable': [1, 'No Kubernetes API server answered.'],
  'api-error': [1, 'The Kubernetes API, etcd or the container runtime refused a request.'],
  timeout: [1, 'A condition did not come true before its deadline.'],
  incomplete: [1, "Some of doctor's checks crashed or timed out."],
  'not-live': [1, 'The step needs a running host, and nodemend_root points at a directory. It counts as skipped.'],
  'in-doubt': [1, 'A command was started and its outcome was never recorded.'],
  conflict: [1, 'Something was changed by someone else in the meantime.'],
  irreversible: [1, 'The run made a change that has no inverse, so it cannot be rolled back.'],
  interrupted: [1, 'The run was stopped by a signal, or the confirmation was declined.'],
  bug: [1, 'A fault in nodemend itself. It comes with a stack trace; please report it.'],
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

export function isError(error: unknown, ...codes: ErrorCode[]): error is NodemendError {
  return error instanceof NodemendError && codes.includes(error.code)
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
