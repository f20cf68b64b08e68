import { isDict } from '#lib/data.ts'
import { NodemendError, type Place } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { Verbatim } from '../files/verbatim.ts'
import { placeOf, sourceTextOf, valuePlaceOf } from '../files/yaml.ts'
import { maskData } from '../secrets/index.ts'
import { hasTemplate } from '../template/index.ts'

/** A value with its origin. A list item has the key of its list. */
export interface Field {
  key: string
  value: unknown
  keyPlace: Place
  place: Place
  /** A scalar as it was typed: `0644`, where the value is 420. */
  written?: string
}

/** The entries of a mapping. Readers take out what they understand, so that what is left can be refused. */
export class Fields {
  readonly place: Place
  readonly #left = new Map<string, Field>()

  constructor(field: Field, what = `\`${field.key}\``) {
    const mapping = field.value
    if (!isDict(mapping)) throw wrongShape(field, 'a mapping', what)
    this.place = field.place
    for (const [key, value] of Object.entries(mapping)) {
      const keyPlace = placeOf(mapping, key) ?? field.place
      const place = valuePlaceOf(mapping, key) ?? keyPlace
      this.#left.set(key, { key, value, keyPlace, place, written: sourceTextOf(mapping, key) })
    }
  }

  get left(): Field[] {
    return [...this.#left.values()]
  }

  has(key: string): boolean {
    return this.#left.has(key)
  }

  /** As in Ansible, a keyword without a value is not set. */
  take(key: string): Field | undefined {
    const field = this.#left.get(key)
    this.#left.delete(key)
    return field?.value === null ? undefined : field
  }

  read<T>(key: string, reader: (field: Field) => T): T | undefined {
    const field = this.take(key)
    return field && reader(field)
  }

  refuseRest(owner: string, known: string[]): void {
    const [field] = this.left
    if (field) throw invalid(`${owner} has no keyword \`${field.key}\``, field.keyPlace, didYouMean(field.key, known))
  }
}

export function invalid(message: string, place: Place, hint?: string): NodemendError {
  return new NodemendError('invalid-playbook', message, { hint, place })
}

/** Gives a place to the errors of code that knows nothing of files. */
export function at<T>(place: Place, work: () => T): T {
  try {
    return work()
  } catch (error) {
    if (error instanceof NodemendError && error.place?.line === undefined) error.place = place
    throw error
  }
}

/** Whether the value is known only when a task runs. */
export function isDeferred(value: unknown): boolean {
  if (typeof value === 'string') return hasTemplate(value)
  if (Array.isArray(value)) return value.some(isDeferred)
  return isDict(value) ? Object.values(value).some(isDeferred) : value instanceof Verbatim
}

export function itemsOf(field: Field | undefined, what?: string): Field[] {
  if (!field || field.value === null) return []
  const list = field.value
  if (!Array.isArray(list)) throw wrongShape(field, 'a list', what)
  return list.map((value: unknown, index) => {
    const place = placeOf(list, index) ?? field.place
    return { key: field.key, value, keyPlace: place, place }
  })
}

export function oneOrMore(field: Field): Field[] {
  return Array.isArray(field.value) ? itemsOf(field) : [field]
}

export function isTemplate({ value }: Field): boolean {
  return typeof value === 'string' && hasTemplate(value)
}

export function wrongShape(field: Field, wanted: string, what = `\`${field.key}\``): NodemendError {
  const { value, place } = field
  const hint = wanted === 'a list' && isDict(value) ? 'Start each entry with `- `.' : undefined
  return invalid(`${what} must be ${wanted}, not ${describe(value)}`, place, hint)
}

function describe(value: unknown): string {
  if (value === null || value === undefined) return 'nothing'
  if (Array.isArray(value)) return 'a list'
  if (isDict(value)) return 'a mapping'
  return value instanceof Verbatim ? 'a tagged value' : JSON.stringify(maskData(value)).slice(0, 60)
}
