import { dirname } from 'node:path'
import type { Change, Host, Planner, PlannerArgs } from '#agent/api/plan.ts'
import { fileNameFor, formatSources, isSource, parseSourceLine, parseSources } from '#agent/formats/apt-sources.ts'
import { isDict, parseJson } from '#lib/data.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { attributesFor, makeFolders } from '../../files/attributes.ts'
import { findAptPaths, partsIn, type AptPaths } from '../apt-paths.ts'
import { fetchUrl, hasId, receiveKey } from '../fetch.ts'
import { addKeys, readKeyrings } from '../keyrings.ts'
import type * as specs from './spec.ts'

type Args = PlannerArgs<typeof specs.aptRepository>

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
  const present = [paths.sourceList, ...partsIn(host, paths.sourceParts, /\.list$/)].filter(
    (path) => files.stat(path)?.type === 'file',
  )
  const lists = new Map(present.map((path) => [path, parseSources(files.readText(path)!)]))
  const hadLines = present.filter((path) => lists.get(path)!.length > 0)
  const found = [...lists.values()].flat().filter(({ text }) => text === source.line)
  const isDue =
    state === 'absent'
      ? found.some(({ enabled }) => enabled)
      : found.length === 0 || found.some(({ enabled }) => !enabled)
  if (!isDue) return { result: { repo, state, sources_added: [], sources_removed: [], former: [] } }

  const name = `${args.filename ?? source.fileName}.list`
  const target =
    found.length > 0 ? undefined : name.includes('/') ? files.absolute(name) : `${paths.sourceParts}/${name}`
  if (target) {
    const lines = parseSources(files.readText(target) ?? '')
    if (lines.some(({ enabled, text }) => enabled && text === source.line)) {
      return { result: { repo, state, sources_added: [], sources_removed: [], former: [] } }
    }
    lists.set(target, [...lines, parseSourceLine(source.line)])
  } else if (state === 'present') for (const line of found) line.enabled = true
  else
    for (const [path, lines] of lists)
      lists.set(
        path,
        lines.filter((line) => !(line.enabled && found.includes(line))),
      )

  // Ansible writes every list anew in its own style, and removes the empty ones.
  const edited = [...lists].filter(
    ([path, lines]) => lines.length === 0 || formatSources(lines) !== files.readText(path),
  )
  const edits = edited.map(([path, lines]): Change => {
    if (lines.length === 0) return { kind: 'remove', path }
    const attributes = attributesFor(
      { mode: path === target ? args.mode : undefined },
      files.stat(path) ?? { type: 'file' },
    )
    return { kind: 'write', path, content: formatSources(lines), ...attributes }
  })
  const keys = source.about && state === 'present' ? await addPpaKey(args, host, source.about, paths) : []
  return {
    changes: [...keys, ...(target ? makeFolders(host, dirname(target)) : []), ...edits],
    result: {
      repo,
      state,
      sources_added: target && !hadLines.includes(target) ? [target] : [],
      sources_removed: hadLines.filter((path) => lists.get(path)!.length === 0),
      former: edited.map(([path]) => ({ path, text: files.readText(path), mode: files.stat(path)?.mode })),
    },
  }
}

export const restoreAptSources: Planner<typeof specs.restoreAptSources> = ({ former }, { files }) => ({
  changes: former
    .filter(({ path, text }) => files.readText(path) !== text)
    .map(({ path, text, mode }) =>
      text === undefined ? { kind: 'remove', path } : { kind: 'write', path, content: text, mode },
    ),
})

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
