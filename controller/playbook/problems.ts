// Loading goes on after a mistake, so that one pass finds them all. It is synchronous, and so can keep its state here.
import { formatPlace, ManyErrors, NodemendError } from '#lib/errors.ts'
import { warnOfFile } from '../files/warnings.ts'
import type { Field } from './fields.ts'

interface State {
  errors: Map<string, NodemendError>
  /** A run may never come to what is being loaded. */
  isBranch: boolean
  /** Nothing is left for later: a repair must not find a mistake with a node half done. */
  isStrict: boolean
}

let state: State | undefined

interface Collected<T> {
  value: T | undefined
  errors: NodemendError[]
}

export function collectErrors<T>(work: () => T, isStrict = false): Collected<T> {
  const errors = new Map<string, NodemendError>()
  const value = within({ errors, isBranch: false, isStrict }, () => goOnAfter(work))
  return { value, errors: [...errors.values()] }
}

export function wholeOrThrown<T>({ value, errors: [first, ...others] }: Collected<T>): T {
  if (first) throw others.length > 0 ? new ManyErrors(first, others) : first
  return value as T
}

/** For a mistake that makes Ansible refuse the playbook too. */
export function goOnAfter<T>(work: () => T): T | undefined {
  return catching(work, refuse)
}

/** For one that Ansible finds only when it gets there. Gives the first such mistake. */
export function checkAhead(work: () => unknown): NodemendError | undefined {
  let found: NodemendError | undefined
  catching(work, (error) => {
    found ??= error
    foundAhead(error)
  })
  return found
}

/** The same, for work that gives a value. */
export function unlessFaulty<T>(work: () => T): T | undefined {
  return catching(work, foundAhead)
}

export function refuse(error: NodemendError): void {
  if (!state) throw error
  state.errors.set(keyOf(error), error)
}

/** It is an error where the run is bound to meet it, and else a warning. */
export function foundAhead(error: NodemendError): void {
  if (!state?.isBranch || state.isStrict) refuse(error)
  else if (!state.errors.has(keyOf(error)))
    warnOfFile({
      place: error.place,
      hint: error.hint,
      message: `${error.message.replace(/\.$/, '')}. The run fails if it gets there.`,
    })
}

export function passOver({ key, keyPlace }: Field, why: string): void {
  warnOfFile({ message: `\`${key}\` has no effect, since ${why}.`, place: keyPlace, hint: 'Remove it.' })
}

export function inBranch<T>(work: () => T, isBranch = true): T {
  return state && isBranch ? within({ ...state, isBranch }, work) : work()
}

export function strictly<T>(work: () => T, isStrict: boolean): T {
  return state && isStrict ? within({ ...state, isStrict }, work) : work()
}

/** For a check that can only be made later, and is to be judged as it would be here. */
export function here(): { isStrict: boolean; report: typeof foundAhead } {
  const saved = state
  return { isStrict: saved?.isStrict ?? false, report: (error) => within(saved, () => foundAhead(error)) }
}

function keyOf({ place, message }: NodemendError): string {
  return `${place && formatPlace(place)} ${message}`
}

function within<T>(inner: State | undefined, work: () => T): T {
  const outer = state
  state = inner
  try {
    return work()
  } finally {
    state = outer
  }
}

function catching<T>(work: () => T, report: (error: NodemendError) => void): T | undefined {
  try {
    return work()
  } catch (error) {
    if (!(error instanceof NodemendError) || error.code === 'bug') throw error
    for (const each of error instanceof ManyErrors ? error.all : [error]) report(each)
    return undefined
  }
}
