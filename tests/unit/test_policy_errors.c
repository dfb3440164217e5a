/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A bad policy is refused with its place, cause and fix. */
#include "policy_text.h"

#define RATIO(text) HEAD TYPE("s", "mem_per_cpu: " text ", cpus: 8, nodes: 2, partitions: a")
#define CPUS(text) HEAD TYPE("s", "mem_per_cpu: 4G, cpus: " text ", nodes: 2, partitions: a")
#define SECOND(keys) BASE TYPE("x", SHAPE ", " keys)
#define ENTRY(keys) BASE "    partitions: {" keys "}\n"

static const struct {
    const char *text;
    int line;
    const char *message;
} faults[] = {
    /* YAML */
    {"", 0, "p.yaml: the policy is empty"},
    {"# nothing\n---\n", 0, "the policy is empty"},
    {"hello", 1, "found the text 'hello'; write keys with values"},
    {"version: 1\nclusters:\n\tc: {}\n", 3, "indented with a tab; use spaces"},
    {"version: 1\nclusters:\n\xC2\xA0\xC2\xA0z: {}\n", 3, "no-break space"},
    {"version:\302\2401\nclusters:\n", 1, "no-break space"},
    {"version: 1\ndefault_cluster:\302\240c\n\nclusters:\n", 2, "no-break space"},
    {"```yaml\n" BASE "```\n", 1, "is Markdown"},
    {"version: 1\n# caf\xE9 x\n", 2, "save the file as plain UTF-8"},
    {"version: 1\nclusters\nchoices: {}\n", 2, "write 'key: value'"},
    {"version: 1\na: \"b\nc: d\n", 2, "close the quote"},
    {"version: 1\na: [b\nc: d\n", 3, "starts on line 2; separate the items"},
    {BASE "   title: C\n", 6, "indent the keys of one level alike"},
    {BASE "---\n" BASE, 7, "a second YAML document"},
    {BASE "version: 1\n", 6, "version: the key is repeated (first on line 1)"},
    {"a: *b\n", 1, "the alias *b has no anchor"},
    {"a: &b [*b]\n", 1, "inside the value it names"},
    {"a: {<<: 5}\n", 1, "only maps can be merged"},
    {"a: {<<: [[]]}\n", 1, "only maps can be merged"},
    {"[a]: b\n", 1, "where a key belongs"},
    {"clusters: !include c.yaml\n", 1, "the tag !include has no meaning"},
    {"%TAG ! x\n---\n" BASE, 1, "no %TAG"},
    {"a: \"b\\0\"\n", 1, "has a NUL"},
    /* Keys */
    {"clusters: {}\n", 1, "the key version is missing; add it, as in 'version: 1'"},
    {"novelty: 1\nversion: 2\n", 2, "version 2 is newer than this resplan"},
    {"version: 0\n", 1, "there is no version 0; write 1"},
    {"version: 1\nclusters:\n", 2, "there is no cluster"},
    {HEAD, 4, "there is no node type"},
    {SECOND("featur: f"), 6,
     "p.yaml:6: clusters.c.node_types.x.featur: unknown key 'featur'; did you mean feature?"},
    {BASE "colour: red\n", 6, "use one of: version, choices,"},
    {SECOND("gpus=4"), 6, "with a colon and a space"},
    {BASE "\"\\e[2J%s\": 1\n", 6, "\\x1b[2J%s: unknown key '\\x1b[2J%s'"},
    {HEAD TYPE("s", "mem_per_cpu: 4G, nodes: 2"), 5, "the key cpus is missing"},
    {BASE "choices: {above_ratio: capp}\n", 6, "did you mean cap?"},
    {BASE "default_cluster: d\n", 6, "unknown cluster 'd'; use one of: c"},
    {BASE "    title: \"a\\nb\"\n", 6, "not one printable line"},
    {"version: 1\nclusters:\n  a_b: &c {node_types: {s: {" SHAPE ", partitions: a}}}\n  AB: *c\n",
     4, "this is the name of a_b (line 3)"},
    /* Figures */
    {RATIO("5"), 5, "mem_per_cpu: 5 has no unit; write 5G or 5M"},
    {RATIO("0G"), 5, "0G is no memory at all"},
    {RATIO("0"), 5, "0 is no memory at all"},
    {RATIO("-4G"), 5, "is not a size"},
    {RATIO("3.9G"), 5, "write 3993M or 3994M"},
    {RATIO(""), 5, "the value is missing"},
    {RATIO("[4G]"), 5, "found a list"},
    {RATIO("99999999999999999999T"), 5, "above the limit of 1024T"},
    {RATIO("1000T"), 5, "cpus x mem_per_cpu is above the limit"},
    {CPUS("0"), 5, "from 1 to 65533"},
    {CPUS("65534"), 5, "from 1 to 65533"},
    {CPUS("18446744073709551624"), 5, "out of range"},
    {CPUS("8.5"), 5, "not a whole number"},
    {SECOND("threads_per_core: 3"), 6, "8 is not a multiple of threads_per_core, 3"},
    {SECOND("memory: 32M"), 6, "less memory than mem_per_cpu"},
    {SECOND("resources: {maya: 0}"), 6, "resources.maya: 0 is out of range"},
    {SECOND("resources: {gpu: 1}"), 6, "write 'gpus: N'"},
    /* Roles and partitions */
    {SECOND("gpu_models: [a100]"), 6, "the type has no GPUs"},
    {SECOND("role: gpu"), 6, "the type has no GPUs"},
    {SECOND("role: standard") TYPE("y", SHAPE ", role: standard"), 7,
     "x (line 6) is the standard type already"},
    {HEAD TYPE("s", SHAPE ", role: high_memory"), 5, "leaves no standard type"},
    {HEAD TYPE("s", SHAPE), 5, "the standard type has no partitions"},
    {HEAD TYPE("s", SHAPE ", partitions: {a: b}"), 5, "found a map; write a list"},
    {SECOND("partitions: []"), 6, "no partition is named"},
    {SECOND("partitions: 'p,q'"), 6, "write a list as [a, b]"},
    {SECOND("partitions: [p, p]"), 6, "p is listed twice"},
    {SECOND("partitions: [b]"), 6, "the partition b is claimed twice, first by standard on line 5"},
    {SECOND("partitions: {q: p}"), 6,
     "unknown partition of the standard type 'q'; use one of: a, b"},
    {BASE "    default_partition: B\n", 6, "unknown partition 'B'; did you mean b?"},
    {BASE "    default_partition: b.\n", 6, "unknown partition 'b.'"},
    {BASE "    ungoverned: [debug, b]\n", 6, "line 5 governs b; remove it there or here"},
    {BASE "    free_partitions: [B]\n", 6, "did you mean b?"},
    {SECOND("gpus: 0"), 6, "no job could pick these nodes out"},
    {SECOND("gpus: 1") TYPE("y", SHAPE ", gpus: 2"), 6, "add 'feature: NAME', gpu_models or"},
    {SECOND("feature: f") TYPE("y", SHAPE ", feature: f"), 7, "the feature f already selects x"},
    {SECOND("feature: 'f&g'"), 6, "is not a name"},
    {SECOND("partitions_of: standrad"), 6, "did you mean standard?"},
    {SECOND("partitions_of: x"), 6, "x has no partitions of its own"},
    {SECOND("partitions_of: standard, partitions: p"), 6, "keep one of the keys"},
    {SECOND("gpus: {a: 1}, gpu_models: [a]"), 6, "gpus names the models already"},
    {SECOND("gpus: {a: 0}"), 6, "gpus.a: 0 is out of range"},
    {SECOND("gpus: {a: 1000, b: 25}"), 6, "more than 1024 GPUs"},
    {SECOND("features: ['a|b']"), 6, "is not a name"},
    {SECOND("node_names: 'n[1-'"), 6, "is not a list of nodes"},
    /* A cluster's partitions */
    {BASE "    partitions: [p]\n", 6, "such as {batch: {types: [standard]}}"},
    {ENTRY("p: {types: [standrad]}"), 6, "did you mean standard?"},
    {ENTRY("p: {types: []}"), 6, "no node type is named"},
    {ENTRY("p: {mode: warn}"), 6, "the partition has no node types"},
    {ENTRY("p: [standard]"), 6, "such as 'types: [standard, big]'"},
    {ENTRY("a: {types: standard}"), 6, "standard names this partition on line 5"},
    {ENTRY("a: {mem_per_cpu: 4G}"), 6, "remove that name or this key"},
    {ENTRY("p: {types: standard, overflow: p}"), 6, "cannot overflow into itself"},
    {ENTRY("p: {types: standard, overflow: q}"), 6, "unknown partition 'q'"},
    {ENTRY("a: {whole_nodes: 1}"), 6, "use one of: true, false"},
    {ENTRY("a: {defaults: {mem_per_cpu: 1G, mem_per_node: 2G}}"), 6, "not both"},
    {ENTRY("a: {limits: {min_nodes: 3, max_nodes: 2}}"), 6, "is above max_nodes"},
    {HEAD TYPE("s", SHAPE) TYPE("t", SHAPE) "    partitions: {p: {types: s}}\n", 6,
     "t: the type is in no partition"},
};

START_TEST(a_fault_is_named_with_its_line)
{
    struct policy_error error;
    const char *text = faults[_i].text;
    assert_refused(policy_parse(text, strlen(text), "p.yaml", &error), &error, faults[_i].message);
    ck_assert_int_eq(error.line, faults[_i].line);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_TABLE_TEST(tests, a_fault_is_named_with_its_line, faults);
}
