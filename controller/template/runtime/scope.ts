import { statSync } from 'node:fs'
import { hostname } from 'node:os'
import { dirname, resolve } from 'node:path'
import type { Dict } from '#lib/data.ts'
import { accountName } from '../../files/accounts.ts'
import { readTemplate } from '../lookups/search-path.ts'
import { finish, readData, readTemplated } from '../values/lazy.ts'
import { descend } from '../values/limits.ts'
import { localDatetime } from '../values/time.ts'
import { LazyMapping, OMIT, orUndefined, type FileOptions, type Variables } from '../values/values.ts'
import { guarded, reading } from './errors.ts'
import { runInline, runSource } from './execute.ts'
import { renderHandlebars } from './handlebars.ts'
import { rememberEvaluated } from './secrets.ts'

export interface Layer {
  values: Dict
  /** True for what the user wrote. What hosts returned and what templates made is data, and is never evaluated. */
  templated: boolean
}

/** The variables that a template sees. Layers come lowest precedence first, and are neither copied nor merged. */
export class Scope implements Variables {
  /** Folders for lookups and includes. */
  readonly searchPath: readonly string[]
  readonly #layers: readonly Layer[]

  constructor(layers: readonly Layer[], options?: { searchPath: readonly string[] }) {
    this.#layers = layers
    this.searchPath = options?.searchPath ?? []
  }

  with(layer: Layer): Scope {
    return new Scope([...this.#layers, layer], this)
  }

  withoutVariables(): Scope {
    // A password lookup must still know whether to write its file.
    return new Scope([{ values: { ansible_check_mode: this.read('ansible_check_mode') }, templated: false }], this)
  }

  has(name: string): boolean {
    return this.#find(name) !== undefined
  }

  /** The finished, plain value; undefined when the name is not set. */
  get(name: string): unknown {
    return this.has(name) ? guarded(() => finish(this.read(name))) : undefined
  }

  names(): string[] {
    return [...new Set(this.#layers.flatMap((layer) => Object.keys(layer.values)))]
  }

  /** For `hostvars[host]` and `vars`, which do not list themselves: writing one out would never end. */
  asMapping(): LazyMapping {
    const keys = () => this.names().filter((name) => name !== 'hostvars' && name !== 'vars')
    return new LazyMapping(keys, (name) => this.#variable(name))
  }

  /** The value as the interpreter takes it: still lazy, and perhaps Undefined. */
  read(name: string): unknown {
    const value = this.#variable(name)
    if (value !== undefined) return value
    return name === 'omit' ? OMIT : name === 'vars' ? this.asMapping() : undefined
  }

  runText(source: string): unknown {
    return orUndefined(() => runInline(source, this))
  }

  /** The file's own folder is searched last. Like any template, a single expression gives that expression's value. */
  runFile(path: string, { values: given, ...settings }: FileOptions): unknown {
    const source = readTemplate(path)
    const managed = this.has('ansible_managed') ? {} : { ansible_managed: 'Ansible managed' }
    const values = { ...managed, ...given }
    const searchPath = [...this.searchPath, dirname(resolve(path))]
    const scope = new Scope(
      [...this.#layers, ...[aboutFile(path), values].map((values) => ({ values, templated: false }))],
      { searchPath },
    )
    const run = () =>
      path.endsWith('.hbs') ? renderHandlebars(source, scope.asMapping()) : runSource(path, source, scope, settings)
    return descend(path, () => reading(path, run))
  }

  #variable(name: string): unknown {
    const found = this.#find(name)
    if (!found?.templated) return readData(found?.value)
    return readTemplated(found.value, [name], (source, isSecret) =>
      descend(name, () => {
        const value = this.runText(source)
        return isSecret ? rememberEvaluated(value) : value
      }),
    )
  }

  /** Reads the value once, as it may be a getter that walks every host. */
  #find(name: string): { value: unknown; templated: boolean } | undefined {
    for (let index = this.#layers.length - 1; index >= 0; index--) {
      const { values, templated } = this.#layers[index]!
      const value = Object.hasOwn(values, name) ? values[name] : undefined
      if (value !== undefined) return { value, templated }
    }
    return undefined
  }
}

function aboutFile(path: string): Dict {
  return {
    template_path: path,
    template_fullpath: resolve(path),
    template_host: hostname(),
    get template_uid() {
      return accountName('passwd', statSync(path).uid)
    },
    get template_mtime() {
      return localDatetime(statSync(path).mtimeMs)
    },
    get template_run_date() {
      return localDatetime(Date.now())
    },
  }
}
