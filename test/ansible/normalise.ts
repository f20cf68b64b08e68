import { isUtf8 } from 'node:buffer'
import { isDict, sha256 } from '#lib/data.ts'

/** Ansible's own bookkeeping, and what the status already says. */
const DROPPED = /^(?:invocation|diff|exception|warnings|deprecations|failed|skipped|_ansible_.*)$/
/** These differ from run to run, or with the file system and the installed programs. Only their presence counts. */
const VOLATILE = new Set(
  `start end delta elapsed date inode dev atime mtime ctime blocks block_size version attributes attr_flags mimetype
  charset cache_update_time ansible_job_id results_file erased`.split(/\s+/),
)
/** Of a unit's 250 properties, most tell of processes and times. */
const UNIT_STATUS = ['Id', 'LoadState', 'ActiveState', 'SubState', 'UnitFileState', 'FragmentPath']
/** In apt's output: a package's size varies with the time of its build, and the count of files with the host's image. */
const APT_FIGURES = /\d+(?= B of archives| B\]| files and directories)/g
const STEERING = /^(?:meta|include|include_tasks|include_role)$/
const FACT_GATHERING = /^(?:setup|gather_facts)$/

/** Results by the task's name, in the order in which they came. */
export function normalise(results, context) {
  const tasks = {}
  for (const { task, module: fullName, status, result } of results) {
    const module = fullName.split('.').at(-1)
    if (STEERING.test(module)) continue
    const name = withPlaceholders(task, context)
    let key = name
    for (let count = 2; key in tasks; count++) key = `${name} #${count}`
    const values = FACT_GATHERING.test(module) ? {} : withPlaceholders(steady(result, context), context)
    tasks[key] = { module, status, result: values }
  }
  return tasks
}

/** Each line is a path, its type, mode, link count, owner and link target, and its content in base64. */
export function parseListing(listing, context) {
  const lines = listing.split(/\r?\n/).filter((line) => line && !line.startsWith('.\t'))
  const entries = lines.sort().map((line) => {
    const [path, type, mode, links, owner, target, base64] = line.split('\t')
    const bytes = Buffer.from(base64, 'base64')
    const content = isUtf8(bytes) && bytes.length < 4096 ? bytes.toString() : `sha256:${sha256(bytes)}`
    const details = { d: { folder: mode }, l: { link: target }, f: { mode, content } }[type] ?? { type }
    if (type === 'f' && links !== '1') details.links = Number(links)
    if (owner !== `${context.user}:${context.group}`) details.owner = owner
    return [path.slice(2), details]
  })
  return withPlaceholders(Object.fromEntries(entries), context)
}

function steady(result, context) {
  const own = { uid: context.uid, gid: context.gid, owner: context.user, group: context.group }
  Object.assign(own, { pw_name: context.user, gr_name: context.group })
  const isFileless = result.isdir || result.islnk || ['directory', 'link'].includes(result.state)
  const valueOf = (key, value) => {
    if (VOLATILE.has(key) || (isFileless && (key === 'size' || key === 'nlink'))) return '<volatile>'
    if (own[key] === value) return '<own>'
    if (key === 'status' && isDict(value)) return Object.fromEntries(UNIT_STATUS.map((name) => [name, value[name]]))
    if (key === 'stat' && isDict(value)) return steady(value, context)
    if (!['results', 'files'].includes(key) || !Array.isArray(value) || !value.every(isDict)) return value
    const items = value.map((item) => steady(item, context))
    return key === 'files' ? items.sort((a, b) => (a.path < b.path ? -1 : 1)) : items
  }
  const kept = Object.entries(result).filter(([key]) => !DROPPED.test(key))
  return Object.fromEntries(kept.map(([key, value]) => [key, valueOf(key, value)]))
}

function withPlaceholders(value, { places }) {
  let text = JSON.stringify(value)
  for (const [place, placeholder] of Object.entries(places)) text = text.replaceAll(place, placeholder)
  text = text.replace(/\.\d+\.\d{4}-\d\d-\d\d@\d\d:\d\d:\d\d~/g, '.<stamp>~').replace(APT_FIGURES, '<volatile>')
  return JSON.parse(text.replace(/\/[\w./-]*\/ansible-(?:tmp|local|moduletmp)-[\w./-]*/g, '<temporary>'))
}
