import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'

/** A folder outside the checkout that goes when the test ends. */
export function scratch(t, files = {}) {
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'nodemend-')))
  t.teardown(() => fs.rmSync(dir, { recursive: true, force: true }))
  writeTree(dir, files)
  return dir
}

/** A value is the content, `{ content, mode }` or `{ link }`. A path that ends in a slash is a folder. */
export function writeTree(root, files) {
  for (const [name, entry] of Object.entries(files)) {
    const path = join(root, name)
    fs.mkdirSync(name.endsWith('/') ? path : dirname(path), { recursive: true })
    if (typeof entry?.link === 'string') fs.symlinkSync(entry.link, path)
    else if (!name.endsWith('/')) fs.writeFileSync(path, entry.content ?? entry)
    if (entry?.mode !== undefined) fs.chmodSync(path, entry.mode)
  }
}

/** Every entry with its mode, owner and content, less nodemend's own state. */
export function snapshot(root, dir = '') {
  const entries = {}
  for (const name of fs.readdirSync(root + dir).sort()) {
    const path = `${dir}/${name}`
    if (path === '/var/lib/nodemend' || holdsOnlyUserState(root + path)) continue
    const stats = fs.lstatSync(root + path)
    const content = stats.isFile()
      ? fs.readFileSync(root + path, 'latin1')
      : stats.isSymbolicLink()
        ? fs.readlinkSync(root + path)
        : ''
    entries[path] = `${stats.mode.toString(8)} ${stats.uid}:${stats.gid} ${content}`
    if (stats.isDirectory()) Object.assign(entries, snapshot(root, path))
  }
  return entries
}

/** An agent that is not root keeps its state in its user's home, and makes the folders that lead there. */
function holdsOnlyUserState(path) {
  if (path.endsWith('/.local/state/nodemend')) return true
  const names = fs.lstatSync(path).isDirectory() ? fs.readdirSync(path) : []
  return names.length > 0 && names.every((name) => holdsOnlyUserState(`${path}/${name}`))
}
