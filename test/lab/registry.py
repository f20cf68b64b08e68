"""Unpacks the archive of images.py into the files that a registry answers with: registry.py ARCHIVE FOLDER"""

import hashlib
import json
import sys
import tarfile
from pathlib import Path

MEDIA = "application/vnd.oci.image"
archive, folder = tarfile.open(sys.argv[1]), Path(sys.argv[2])


def store(place: Path, kind: str, data: bytes) -> dict:
    digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
    place.mkdir(parents=True, exist_ok=True)
    (place / digest).write_bytes(data)
    return {"mediaType": f"{MEDIA}.{kind}", "digest": digest, "size": len(data)}


for image in json.load(archive.extractfile("manifest.json")):
    name, tag = image["RepoTags"][0].split("/", 1)[1].split(":")
    blobs, manifests = folder / "v2" / name / "blobs", folder / "v2" / name / "manifests"
    config = store(blobs, "config.v1+json", archive.extractfile(image["Config"]).read())
    layers = [store(blobs, "layer.v1.tar", archive.extractfile(path).read()) for path in image["Layers"]]
    manifest = json.dumps({"schemaVersion": 2, "config": config, "layers": layers}).encode()
    store(manifests, "manifest.v1+json", manifest)
    # There is one etcd, CoreDNS and pause for every tag.
    (manifests / (tag if name.startswith("kube-") else "*")).write_bytes(manifest)
