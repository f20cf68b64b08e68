// Keeps a template from taking all the time or memory.
import { NodemendError } from '#lib/errors.ts'

const MOST_STEPS = 50_000_000
const MOST_ITEMS = 1_000_000
const MOST_CHARACTERS = 32_000_000
const DEEPEST = 100

/** What an iteration of a loop, a call or a new container costs. Visiting an item costs 1. */
export const HEAVY_STEP = 25

// Evaluation is synchronous, so one count serves all the templates that a value pulls in.
let steps = 0
const callStack: string[] = []

export function failed(message: string, hint?: string): NodemendError {
  return new NodemendError('template-failed', message, { hint })
}

/** A value is not what was wanted. A filter or a test that meets this adds its own name. */
export class Mismatch extends NodemendError {
  readonly expected: string

  constructor(expected: string) {
    super('template-failed', `Expected ${expected}.`)
    this.expected = expected
  }
}

export function resetSteps(): void {
  if (callStack.length === 0) steps = 0
}

export function spend(cost: number): void {
  steps += cost
  if (steps > MOST_STEPS) throw failed('The template does too much work.', 'Look for loops inside loops.')
}

/** Runs the evaluation of a variable, macro or file that may in turn need others. */
export function descend<T>(name: string, work: () => T): T {
  spend(HEAVY_STEP)
  if (callStack.length >= DEEPEST) throw tooDeep(name)
  callStack.push(name)
  try {
    return work()
  } finally {
    callStack.pop()
  }
}

function tooDeep(name: string): NodemendError {
  const start = callStack.lastIndexOf(name)
  if (start < 0) return failed(`Variables, macros and includes nest more than ${DEEPEST} deep.`)
  return failed(
    `\`${name}\` refers to itself: ${[...callStack.slice(start), name].join(' -> ')}.`,
    `Give one of them another name, or end the recursion within ${DEEPEST} levels.`,
  )
}

export function checkNesting(depth: number): void {
  if (depth > 2 * DEEPEST) throw failed(`A value contains itself, or nests more than ${2 * DEEPEST} deep.`)
}

export function checkItems(count: number): number {
  if (count > MOST_ITEMS) throw failed(`A list would have more than ${MOST_ITEMS} items.`)
  spend(Math.max(count, 0))
  return count
}

export function checkCharacters(count: number): number {
  if (count > MOST_CHARACTERS) throw failed(`A text would have more than ${MOST_CHARACTERS} characters.`)
  spend(Math.max(count, 0) >> 6)
  return count
}

export function checkSize<T>(value: T): T {
  if (typeof value === 'string') checkCharacters(value.length)
  else if (Array.isArray(value) && value.length > MOST_ITEMS) checkItems(value.length)
  return value
}
