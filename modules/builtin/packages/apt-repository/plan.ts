import { dirname } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import {
  fileNameFor,
  formatSources,
  isSource,
  parseSourceLine,
  parseSources,
  type SourceLine,
} from '#agent/formats/apt-sources.ts'
import { isDict, parseJson } from '#lib/data.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { attributesFor, makeFolders } from '../../files/attributes.ts'
import { findAptPaths, partsIn, type AptPaths } from '../apt-paths.ts'
import { fetchUrl, hasId, receiveKey } from '../fetch.ts'
import { addKeys, readKeyrings } from '../keyrings.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.aptRepository>

/** The lines of each file. */
type Lists = Map<string, SourceLine[]>

interface Source {
  line: string
  fileName: string
  /** Where Launchpad describes it, for a PPA. */
  about?: string
}

export const aptRepository: Planner<typeof specs.aptRepository> = async (args, host) => {
  const { files } = host
  const { repo, state } = args
  const source = repo.startsWith('ppa:') ? expandPpa(args, host) : parseRepo(repo)
  const paths = await findAptPaths(host)
  const name = `${args.filename ?? source.fileName}.list`
  const home = name.includes('/') ? files.absolute(name) : `${paths.sourceParts}/${name}`
  const present = [paths.sourceList, ...partsIn(host, paths.sourceParts, /\.list$/), home].filter(
    (path) => files.stat(path)?.type === 'file',
  )
  const before: Lists = new Map(present.map((path) => [path, parseSources(files.readText(path)!)]))
  const after = state === 'present' ? withSource(before, source.line, home) : withoutSource(before, source.line)
  if (isDeepStrictEqual(after, before))
    return { result: { repo, state, sources_added: [], sources_removed: [], former: [] } }

  // Ansible writes every list anew in its own style, and removes the empty ones.
  const edited = [...after].filter(
    ([path, lines]) => lines.length === 0 || formatSources(lines) !== files.readText(path),
  )
  const edits = edited.flatMap(([path, lines]): Change[] => {
    if (lines.length === 0) return [{ kind: 'remove', path }]
    const mode = lines.length > (before.get(path)?.length ?? 0) ? args.mode : undefined
    const attributes = attributesFor({ mode }, files.stat(path) ?? { type: 'file' })
    return [...makeFolders(host, dirname(path)), { kind: 'write', path, content: formatSources(lines), ...attributes }]
  })
  const keys = source.about && state === 'present' ? await addPpaKey(args, host, source.about, paths) : []
  const onlyIn = (one: Lists, other: Lists) =>
    [...one.keys()].filter((path) => one.get(path)!.length > 0 && !other.get(path)?.length)
  const former = edited.map(([path]) => ({ path, text: files.readText(path), mode: files.stat(path)?.mode }))
  return {
    changes: [...keys, ...edits],
    result: { repo, state, sources_added: onlyIn(after, before), sources_removed: onlyIn(before, after), former },
  }
}

export const restoreAptSources: Planner<typeof specs.restoreAptSources> = ({ former }, { files }) => ({
  changes: former
    .filter(({ path, text }) => files.readText(path) !== text)
    .map(({ path, text, mode }) =>
      text === undefined ? { kind: 'remove', path } : { kind: 'write', path, content: text, mode },
    ),
})

/** A line that is there as a comment is switched on where it is. */
function withSource(lists: Lists, text: string, home: string): Lists {
  if ([...lists.values()].flat().some((line) => line.text === text)) {
    return mapLists(lists, (line) => [line.text === text ? { ...line, enabled: true } : line])
  }
  return new Map(lists).set(home, [...(lists.get(home) ?? []), parseSourceLine(text)])
}

function withoutSource(lists: Lists, text: string): Lists {
  return mapLists(lists, (line) => (line.enabled && line.text === text ? [] : [line]))
}

function mapLists(lists: Lists, edit: (line: SourceLine) => SourceLine[]): Lists {
  return new Map([...lists].map(([path, lines]) => [path, lines.flatMap(edit)]))
}

function parseRepo(repo: string): Source {
  const { enabled, text } = parseSourceLine(repo)
  if (enabled && isSource(text)) return { line: text, fileName: fileNameFor(text) }
  throw badArguments(`Invalid repository string: ${repo}`, 'Write it as `deb URL SUITE COMPONENT` or `ppa:OWNER/NAME`.')
}

function expandPpa({ repo, codename }: Args, { files }: Host): Source {
  const [, owner, name = 'ppa'] = /^ppa:([\w.+-]+)(?:\/([\w.+-]+))?\/?\s*$/.exec(repo) ?? []
  if (!owner) throw badArguments(`Invalid repository string: ${repo}`, 'Write it as `ppa:OWNER/NAME`.')
  const release = codename || /^VERSION_CODENAME="?([\w-]+)/m.exec(files.readText('/etc/os-release') ?? '')?.[1]
  if (!release || /\s/.test(release))
    throw failure('The release for this PPA is not known.', 'Give one word as `codename`.')
  return {
    line: `deb https://ppa.launchpadcontent.net/${owner}/${name}/ubuntu ${release} main`,
    fileName: fileNameFor(`${repo}_${release}`),
    about: `https://api.launchpad.net/1.0/~${owner}/+archive/${name}`,
  }
}

async function addPpaKey(
  { repo, validate_certs }: Args,
  host: Host,
  about: string,
  paths: AptPaths,
): Promise<Change[]> {
  const ppa = parseJson(String(await fetchUrl(host, about, validate_certs)))
  const id = isDict(ppa) ? String(ppa.signing_key_fingerprint).toUpperCase() : ''
  if (!/^[\dA-F]{40,}$/.test(id))
    throw failure(`Launchpad names no signing key for ${repo}.`, 'Check the name of the PPA.')
  if ([...readKeyrings(host, paths).values()].flat().some((key) => hasId(key, id))) return []
  return addKeys(host, paths, await receiveKey(host, 'hkp://keyserver.ubuntu.com:80', id, validate_certs))
}
