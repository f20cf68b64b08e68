// Gathers the module_utils that a Python module imports, and those that they import.
import { join } from 'node:path'
import { failure } from '#lib/errors.ts'
import { isFile, kindOf, MIB, readUpTo } from '../files/disk.ts'
import { INSTALL_CORE, type AnsibleCore } from './ansible-core.ts'
import { BUILTIN, findCollection, looseFolders, routeOf, type ModuleSearch } from './collections.ts'
import { importsOf } from './imports.ts'

const CORE = 'ansible.module_utils'
const UTILS = /^(?:ansible|ansible_collections\.(\w+\.\w+)\.plugins)\.module_utils\.(.+)/
/** From ansible-core 2.19 on, AnsibleModule loads these by a name that it works out. */
const PROFILES = ['c2m', 'm2c'].map((way) => `${CORE}._internal._json._profiles._module_legacy_${way}`)
/** ansible-core's routing has nothing below these, and takes a while to read. */
const NEVER_MOVED = /^(?:_|(?:six|compat|distro|parsing|facts|common)\.)/

interface PythonFile {
  /** Each byte is one character, so that any encoding survives. */
  source: string
  isPackage: boolean
}

const EMPTY_PACKAGE: PythonFile = { source: '', isPackage: true }

/** Python files by the names that they are imported under. */
export class PythonTree {
  readonly files = new Map<string, PythonFile>()
  readonly #core: AnsibleCore | undefined
  readonly #search: ModuleSearch
  readonly #folders: string[]

  constructor(core: AnsibleCore | undefined, search: ModuleSearch) {
    this.#core = core
    this.#search = search
    this.#folders = [...looseFolders(search, 'module_utils'), ...(core ? [join(core.folder, 'module_utils')] : [])]
    this.files.set('ansible', { source: `__version__ = ${JSON.stringify(core?.version ?? '')}\n`, isPackage: true })
    for (const name of [`${CORE}.basic`, ...PROFILES]) this.#take(name)
  }

  add(name: string, file: PythonFile): void {
    this.files.set(name, file)
    const parent = name.split('.').slice(0, -1).join('.')
    if (parent && !this.#take(parent)) this.add(parent, EMPTY_PACKAGE)
    for (const { module, names, isCertain } of importsOf(file.source, file.isPackage ? name : parent)) {
      // six makes its own submodules as it runs.
      const real = module.replace(/^(ansible\.module_utils\.six)\..*/, '$1')
      if (!this.#take(real) && isCertain && UTILS.test(real)) throw this.#missing(real, name)
      if (this.files.get(real)?.isPackage ?? true) for (const each of names) this.#take(`${real}.${each}`)
    }
  }

  /** Whether it is there. */
  #take(name: string): boolean {
    if (this.files.has(name)) return true
    const file = this.#find(name)
    if (file) this.add(name, file)
    return file !== undefined
  }

  #find(name: string): PythonFile | undefined {
    const [, collection, below] = UTILS.exec(name) ?? []
    if (!below) return undefined
    const forwarded = () => forwardTo(routeOf(collection ?? BUILTIN, 'module_utils', below, this.#search).redirect)
    if (!collection) return readFrom(this.#folders, below) ?? (NEVER_MOVED.test(below) ? undefined : forwarded())
    const top = findCollection(collection, this.#search)
    return top ? (forwarded() ?? readFrom([join(top, 'plugins/module_utils')], below)) : undefined
  }

  #missing(name: string, importer: string): Error {
    const collection = UTILS.exec(name)![1]
    const message = `${importer} imports ${name}, which is not on this machine`
    if (collection) return failure(message, `Run \`ansible-galaxy collection install --upgrade ${collection}\`.`)
    return failure(message, this.#core ? 'If it is your own, put it in module_utils/.' : INSTALL_CORE)
  }
}

function readFrom(folders: string[], name: string): PythonFile | undefined {
  const places = folders.map((folder) => join(folder, ...name.split('.')))
  const path = places.flatMap((place) => [join(place, '__init__.py'), `${place}.py`]).find(isFile)
  if (path) return { source: readUpTo(path, 16 * MIB).toString('latin1'), isPackage: path.endsWith('/__init__.py') }
  return places.some((place) => kindOf(place) === 'directory') ? EMPTY_PACKAGE : undefined
}

/** A package that puts another in its own place. */
function forwardTo(target: string | undefined): PythonFile | undefined {
  if (!target) return undefined
  const isFull = target.startsWith('ansible_collections.')
  const name = isFull ? target : target.replace(/^\w+\.\w+/, 'ansible_collections.$&.plugins.module_utils')
  return { source: `import sys\nimport ${name} as moved\nsys.modules[__name__] = moved\n`, isPackage: true }
}
