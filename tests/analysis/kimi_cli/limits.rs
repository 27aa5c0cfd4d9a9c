//! Past a limit there is one clear finding, and no abort.

use super::{resolved, with_template};
use crate::support::Tree;

fn assert_stops(project: &Tree, rule: &str, case: &str) {
    let findings = project.findings_in("");
    assert!(
        matches!(&findings[..], [only] if only.starts_with(&format!("error {rule}: "))),
        "{case:.60}: {findings:?}"
    );
    assert!(resolved(project, "agent.yaml").is_err(), "{case:.60}");
}

#[test]
fn long_chains_and_deep_nesting_are_refused() {
    for template in [
        format!("{{% if TEAM %}}{}{{% endif %}}", "{% elif TEAM %}".repeat(50_000)),
        format!("${{{}TEAM}}", "TEAM ~ ".repeat(10_000)),
        format!("${{{}TEAM}}", "not ".repeat(10_000)),
        format!("${{{}}}", "(".repeat(100_000)),
        "{% if TEAM %}".repeat(100_000),
    ] {
        assert_stops(&with_template(&template), "limit-exceeded", &template);
    }
}

#[test]
fn chains_just_inside_the_limits_render() {
    let template =
        format!("{{% if 0 %}}{}{{% else %}}${{{}''}}{{% endif %}}", "{% elif 0 %}".repeat(999), "1 ~ ".repeat(499));
    assert_eq!(with_template(&template).render("agent.yaml").unwrap(), format!("core\n{}", "1".repeat(499)));
}

#[test]
fn endless_work_and_huge_values_are_refused() {
    let doubling = format!("{{% set a = [1] %}}{}${{a}}", "{% set a = [a, a] %}".repeat(45));
    for template in [
        "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
        "{% macro m() %}${m()}{% endmacro %}${m()}",
        "${'x' * 10**10}",
        "${[1] * 10**9}",
        "${TEAM | center(10**11)}",
        "${'{:999999999}'.format(1)}",
        "${[1] | tojson(10**10)}",
        &doubling,
    ] {
        assert_stops(&with_template(template), "limit-exceeded", template);
    }
}

#[test]
fn a_namespace_that_holds_itself_is_not_rendered() {
    let project = with_template("{% set n = namespace(a=1) %}{% set n.a = [n] %}${n}");
    assert!(project.render("agent.yaml").unwrap_err().contains("namespace"));
}

#[test]
fn includes_and_bases_have_a_depth() {
    assert_stops(&with_template("{% include 'system.md' %}"), "inheritance-cycle", "cycle");
    let project = with_template("{% include '0' %}");
    (0..60).for_each(|level| project.write(level.to_string(), format!("{{% include '{}' %}}", level + 1)));
    assert_stops(&project, "limit-exceeded", "includes");
    let project = Tree::project(&[("agent.yaml", "agent: {extend: 0.yaml}"), ("200.yaml", "agent: {extend: default}")]);
    (0..200).for_each(|level| project.write(format!("{level}.yaml"), format!("agent: {{extend: {}.yaml}}", level + 1)));
    assert_stops(&project, "limit-exceeded", "bases");
}

#[test]
fn output_has_a_size() {
    let project = with_template(&"{% include 'part.md' %}".repeat(200));
    project.write("part.md", "x".repeat(100_000));
    assert_stops(&project, "limit-exceeded", "output");
}

#[test]
fn aliases_do_not_multiply_what_is_built() {
    let aliases: String = (0..2_000).map(|index| format!("    A{index}: *a\n")).collect();
    let spec = super::SPEC.replace("core", &format!("&a {}", "x".repeat(100_000))) + &aliases;
    let project = Tree::project(&[("agent.yaml", &spec), ("system.md", "${A7}")]);
    assert_eq!(project.render("agent.yaml").unwrap().len(), 100_000);
    project.run("explain --agent-file agent.yaml").exits(1).says("too large");
}
