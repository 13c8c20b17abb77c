"""The nodes of a plan, and the pods and volumes of manifests, as Kubernetes objects."""

import copy
import json
import random
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from control_plane import Json

HOST = "kubernetes.io/hostname"
ZONE = "topology.kubernetes.io/zone"
EBS = "ebs.csi.aws.com"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"

ZONES_FILE = Path(__file__).parents[2] / "data/bootstrap/availability-zones.json"
KINDS = ("Deployment", "StatefulSet", "ReplicaSet", "DaemonSet", "Pod")
SCHEDULING_FIELDS = (
    "affinity",
    "hostNetwork",
    "nodeSelector",
    "resources",
    "tolerations",
    "topologySpreadConstraints",
)
UNITS = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "Ki": 2**10, "Mi": 2**20, "Gi": 2**30}


@dataclass(frozen=True, eq=False)
class Workload:
    namespace: str
    kind: str
    name: str
    replicas: int
    labels: Json
    spec: Json
    claim_names: list[str] = field(default_factory=list)
    claim_templates: list[Json] = field(default_factory=list)

    def size(self) -> tuple[float, float]:
        """The containers' CPUs and bytes. It only orders pods: the scheduler sizes them itself."""
        cpus = memory = 0.0
        for container in self.spec["containers"]:
            resources = container["resources"]
            amounts = (resources.get("limits") or {}) | (resources.get("requests") or {})
            cpus += quantity(amounts.get("cpu", 0))
            memory += quantity(amounts.get("memory", 0))
        return cpus, memory


@dataclass(frozen=True)
class Pod:
    workload: Workload
    ordinal: int

    def claims(self) -> Json:
        """The name of each claim, with the spec that it gets if the manifests lack it."""
        claims: Json = {name: {} for name in self.workload.claim_names}
        for template in self.workload.claim_templates:
            name = f"{template['metadata']['name']}-{self.workload.name}-{self.ordinal}"
            claims[name] = template["spec"]
        return claims


@dataclass(frozen=True)
class Node:
    name: str
    labels: Json
    taints: list[Json]
    allocatable: Json
    volume_limit: int

    def size(self) -> tuple[float, float]:
        return quantity(self.allocatable["cpu"]), quantity(self.allocatable["memory"])


def quantity(text: object) -> float:
    unit = re.sub(r"^[0-9.]+", "", str(text))
    return float(str(text).removesuffix(unit)) * UNITS[unit]


def read(paths: Iterable[Path]) -> list[Json]:
    documents = [each for path in paths for each in yaml.safe_load_all(path.read_text()) if each]
    return [item for document in documents for item in document.get("items", [document])]


def namespace_of(manifest: Json) -> str:
    return str(manifest["metadata"].get("namespace") or "default")


def workload(manifest: Json) -> Workload:
    """Keeps only what the scheduler reads, so that no other object has to exist."""
    template = manifest if manifest["kind"] == "Pod" else manifest["spec"]["template"]
    spec = {key: template["spec"][key] for key in SCHEDULING_FIELDS if template["spec"].get(key)}
    for key in ("containers", "initContainers"):
        spec[key] = [
            {
                "name": f"{key.lower()}-{number}",
                "image": "none",
                "resources": container.get("resources") or {},
                "ports": container.get("ports"),
                "restartPolicy": container.get("restartPolicy"),
            }
            for number, container in enumerate(template["spec"].get(key) or [])
        ]
    claims = [
        volume.get("persistentVolumeClaim") for volume in template["spec"].get("volumes") or []
    ]
    replicas = manifest["spec"].get("replicas")
    return Workload(
        namespace=namespace_of(manifest),
        kind=manifest["kind"],
        name=manifest["metadata"]["name"],
        replicas=1 if replicas is None else replicas,
        labels=template.get("metadata", {}).get("labels") or {},
        spec=spec,
        claim_names=[claim["claimName"] for claim in claims if claim],
        claim_templates=manifest["spec"].get("volumeClaimTemplates") or [],
    )


def workloads(manifests: list[Json]) -> list[Workload]:
    return [workload(manifest) for manifest in manifests if manifest.get("kind") in KINDS]


def eks_workloads() -> list[Workload]:
    """EKS's own pods, with the requests and the rules that they have in a new cluster."""

    def system(kind: str, name: str, replicas: int, requests: Json, spec: Json) -> Workload:
        container = {"name": name, "image": "none", "resources": {"requests": requests}}
        spec = spec | {"containers": [container], "nodeSelector": {"kubernetes.io/os": "linux"}}
        return Workload("kube-system", kind, name, replicas, {"k8s-app": name}, spec)

    daemon = {"hostNetwork": True, "tolerations": [{"operator": "Exists"}]}
    siblings = {"labelSelector": {"matchLabels": {"k8s-app": "coredns"}}}
    apart = {"weight": 100, "podAffinityTerm": siblings | {"topologyKey": HOST}}
    spread = {**siblings, "maxSkew": 1, "topologyKey": ZONE, "whenUnsatisfiable": "ScheduleAnyway"}
    dns = {
        "affinity": {"podAntiAffinity": {PREFERRED: [apart]}},
        "topologySpreadConstraints": [spread],
        "tolerations": [{"key": "CriticalAddonsOnly", "operator": "Exists"}],
    }
    return [
        system("DaemonSet", "aws-node", 1, {"cpu": "50m"}, daemon),
        system("DaemonSet", "kube-proxy", 1, {"cpu": "100m"}, daemon),
        system("Deployment", "coredns", 2, {"cpu": "100m", "memory": "70Mi"}, dns),
    ]


def in_order(all_workloads: list[Workload], order: str) -> list[Pod]:
    """`shuffle:SEED` mixes the pods, and `workloads:SEED` whole workloads."""
    how, _, seed = order.partition(":")
    if how == "workloads":
        all_workloads = random.Random(seed).sample(all_workloads, len(all_workloads))
    pods = [Pod(each, ordinal) for each in all_workloads for ordinal in range(each.replicas)]
    if how == "shuffle":
        random.Random(seed).shuffle(pods)
    elif how in ("smallest", "largest"):
        pods.sort(key=lambda pod: pod.workload.size(), reverse=how == "largest")
    elif how not in ("written", "workloads"):
        raise ValueError(f"no such order: {order}")
    return pods


def on_node(spec: Json, name: str) -> Json:
    """The spec, kept to one node in the way of a DaemonSet's controller."""
    spec = copy.deepcopy(spec)
    affinity = spec.setdefault("affinity", {}).setdefault("nodeAffinity", {})
    for term in affinity.setdefault(REQUIRED, {}).setdefault("nodeSelectorTerms", [{}]):
        term["matchFields"] = [{"key": "metadata.name", "operator": "In", "values": [name]}]
    return spec


def nodes(plan: Json) -> list[Node]:
    """Nodes that the plan ties to no zone are dealt over three."""
    zones = json.loads(ZONES_FILE.read_text())["AvailabilityZones"]
    zone_names = {zone["ZoneId"]: zone["ZoneName"] for zone in zones}
    entries = [entry for entry in plan["nodes"] for _ in range(entry["count"])]
    found = []
    for number, entry in enumerate(entries):
        name, choices = f"node-{number}", entry["zones"][:3]
        zone = entry["zone"] or choices[number % len(choices)]
        labels = {
            HOST: name,
            ZONE: zone_names[zone],
            f"topology.{EBS}/zone": zone_names[zone],
            "topology.k8s.aws/zone-id": zone,
            "topology.kubernetes.io/region": plan["region"],
            "node.kubernetes.io/instance-type": entry["instance_type"],
            "kubernetes.io/arch": entry["arch"].replace("x86_64", "amd64"),
            "kubernetes.io/os": "windows" if "windows" in entry["os"] else "linux",
            "karpenter.sh/capacity-type": entry["capacity_type"],
            **entry["labels"],
        }
        allocatable = {
            "cpu": f"{entry['millicores']['allocatable']}m",
            "memory": f"{entry['memory_mib']['allocatable']}Mi",
            "pods": entry["pod_slots"]["allocatable"],
            "ephemeral-storage": "100Ti",
            **entry["resources"],
        }
        volume_limit = entry["volumes"]["allocatable"]
        found.append(Node(name, labels, entry["taints"], allocatable, volume_limit))
    return found


def volume_source(namespace: str, name: str, default_spec: Json, manifests: list[Json]) -> Json:
    """The driver and the node affinity of a claim's volume. No provisioner runs, so a claim that is
    not bound gets an EBS volume that may attach in any zone that its class allows."""

    def find(kind: str, name: object) -> Json:
        named = (
            it for it in manifests if it.get("kind") == kind and it["metadata"]["name"] == name
        )
        is_global = kind != "PersistentVolumeClaim"
        return next((it for it in named if is_global or namespace_of(it) == namespace), {})

    claim = find("PersistentVolumeClaim", name).get("spec", default_spec)
    if volume := find("PersistentVolume", claim.get("volumeName")).get("spec"):
        return {"csi": volume["csi"], "nodeAffinity": volume.get("nodeAffinity")}
    storage_class = find("StorageClass", claim.get("storageClassName"))
    driver = storage_class.get("provisioner", EBS)
    source: Json = {"csi": {"driver": driver, "volumeHandle": f"{namespace}-{name}"}}
    terms = [
        {"matchExpressions": [it | {"operator": "In"} for it in term["matchLabelExpressions"]]}
        for term in storage_class.get("allowedTopologies", [])
    ]
    if terms:
        source["nodeAffinity"] = {"required": {"nodeSelectorTerms": terms}}
    return source
