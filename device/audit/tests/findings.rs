//! The audit, on what nvcc writes (`fixtures/README.md`) and on PTX written to mislead it.

use helixfit_audit::{Allow, AuditError, Function, Mix, Report, UnknownCall, audit};

const SINE: &str = include_str!("fixtures/sine.ptx");
const SINE_FAST: &str = include_str!("fixtures/sine_fast.ptx");
const LEAKS: &str = include_str!("fixtures/leaks.ptx");
const CALLS: &str = include_str!("fixtures/calls.ptx");
const DUMP: &str = include_str!("fixtures/both.dump");

fn module(code: &str) -> Result<Report, AuditError> {
    audit(&format!(".version 8.0\n.target sm_80\n{code}"))
}

fn mix_of(body: &str) -> Mix {
    module(&format!(".entry k() {{\n{body}\n}}")).unwrap().mix()
}

fn named<'a>(report: &'a Report, name: &str) -> &'a Function {
    report.functions().find(|function| function.name == name).unwrap()
}

/// The functions that still hold FP64 after these excuses.
fn left<'a>(report: &'a Report, allowed: &[&str]) -> Vec<&'a str> {
    let allowed: Vec<Allow> = allowed.iter().map(|text| text.parse().unwrap()).collect();
    let mut names: Vec<_> = report.unexcused(&allowed).iter().map(|left| left.function).collect();
    names.dedup();
    names
}

#[test]
fn sinf_leaks_three_instructions_of_its_slow_path() {
    let report = audit(SINE).unwrap();
    let findings = &named(&report, "sine").fp64;
    assert_eq!(findings.len(), 3);
    for finding in findings {
        assert!(finding.trig_slow_path);
        assert_eq!(finding.source.as_ref().unwrap().to_string(), "sine.cu:2");
        assert!(SINE.lines().nth(finding.ptx_line as usize - 1).unwrap().contains(&finding.opcode));
    }
    assert_eq!(left(&report, &[]), ["sine"]);
    assert!(left(&report, &["trig-slow-path"]).is_empty());
}

#[test]
fn fast_math_trades_them_for_one_special_function() {
    let mix = audit(SINE_FAST).unwrap().mix();
    assert_eq!((mix.fp64, mix.fp32, mix.special), (0, 0, 1));
}

#[test]
fn a_double_beside_the_slow_path_is_not_part_of_it() {
    let beside = SINE.replace("\tmul.f64", "\tcvt.rn.f64.s64 %fd0, %rd1;\n\tmul.f64");
    assert_eq!(audit(&beside).unwrap().unexcused(&[Allow::TrigSlowPath]).len(), 1);
    let other_factor = SINE.replace("0d3BF921FB54442D19", "0d3FF921FB54442D18");
    assert_eq!(audit(&other_factor).unwrap().unexcused(&[Allow::TrigSlowPath]).len(), 3);
}

#[test]
fn fp64_is_followed_through_calls() {
    let report = audit(LEAKS).unwrap();
    let kernel = named(&report, "through_calls");
    assert_eq!((kernel.own_mix.fp64, kernel.mix.fp64), (0, 4));
    assert_eq!(named(&report, "clean_f64").mix.fp64, 0);
    assert_eq!(report.kernels().count(), 3);
}

#[test]
fn a_line_is_allowed_where_it_is_written_or_where_it_is_inlined() {
    let report = audit(&LEAKS.replace("\"leaks.cu", "\"/src/fit/leaks.cu")).unwrap();
    assert_eq!(left(&report, &["leaks.cu:10"]), ["widened"]);
    assert_eq!(left(&report, &["fit/leaks.cu:14"]), ["widened"]);
    assert_eq!(left(&report, &["aks.cu:10", "leaks.cu:11"]), ["widened", "literal"]);
}

#[test]
fn a_function_is_allowed_by_name_symbol_or_glob() {
    let report = audit(LEAKS).unwrap();
    for allow in ["widened", "_Z7widenedf", "w?d*", "through_calls"] {
        assert_eq!(left(&report, &[allow]), ["literal"], "{allow}");
    }
    assert_eq!(left(&report, &["wide"]), ["widened", "literal"]);
}

#[test]
fn allowing_one_caller_does_not_excuse_a_helper_that_another_can_reach() {
    let shared = ".func h() { add.f64 a, a, a; } .entry one() { call h; }";
    for other in ["call h;", "call %pointer, (x), prototype;"] {
        let report = module(&format!("{shared} .entry two() {{ {other} }}")).unwrap();
        assert_eq!(left(&report, &["one"]), ["h"]);
        assert!(left(&report, &["one", "two"]).is_empty());
    }
}

#[test]
fn malformed_allows_are_refused() {
    for text in ["", "fit.cu:", "fit.cu:x", "fit.cu:0", ":3"] {
        assert!(text.parse::<Allow>().is_err(), "{text}");
    }
    assert_eq!("detray::*".parse(), Ok(Allow::Function("detray::*".into())));
}

#[test]
fn recursion_counts_once_and_unseen_code_is_named() {
    let report = audit(CALLS).unwrap();
    assert_eq!(named(&report, "recursive").mix.fp64, 4);
    let elsewhere = UnknownCall::Extern { name: "elsewhere".into() };
    assert_eq!(named(&report, "external").unknown, [elsewhere]);
    assert!(matches!(named(&report, "indirect").unknown[..], [UnknownCall::Indirect { .. }]));
    let table = report.to_string();
    assert!(table.contains("function tree (recursive)") && table.ends_with("may hide more"));
}

#[test]
fn an_alias_leads_to_its_function() {
    let code = ".func f() { neg.f64 a, a; } .func g(); .alias g, f; .entry k() { call g; }";
    assert_eq!(named(&module(code).unwrap(), "k").mix.fp64, 1);
}

#[test]
fn a_dump_is_read_module_by_module() {
    for text in [DUMP.to_owned(), DUMP.replace('\n', "\r\n")] {
        let report = audit(&text).unwrap();
        let shape: Vec<_> =
            report.modules.iter().map(|m| (&*m.target, m.functions.len())).collect();
        assert_eq!(shape, [("sm_90", 1), ("sm_90", 5)]);
        assert_eq!(left(&report, &["trig-slow-path"]), ["widened", "literal"]);
    }
}

#[test]
fn types_decide_what_is_fp64() {
    let fp64 =
        "cvt.f64.f32 a, b; cvt.rn.f32.f64 a, b; cvt.rzi.s32.f64 a, b; rcp.approx.ftz.f64 a, b;
        @!p add .rn .f64 a, b, c; ld.shared::cta.v2.f64 {a, b}, [c+8]; L: setp.lt.f64 p|q, a, b;";
    assert_eq!(mix_of(fp64), Mix { fp64: 7, ..Mix::default() });
    let rest = "mov.b64 a, 0d3FF0000000000000; add.s64 a, b, c; ld.global.f32 a, [b];
        div.rn.f32 a, b, c; fma.rn.f32 a, b, c, d; div.full.f32 a, b, c; tanh.approx.f32 a, b;";
    assert_eq!(mix_of(rest), Mix { fp64: 0, fp32: 2, special: 2, other: 3 });
}

#[test]
fn comments_strings_names_and_declarations_are_not_instructions() {
    let body = r#"// add.f64 a, b, c;
        /* mul.f64 a, b, c; } */ .pragma "x; \" add.f64 a; }"; .reg .f64 f64;
        f64: bra f64;"#;
    assert_eq!(mix_of(body), Mix { other: 1, ..Mix::default() });
}

#[test]
fn nothing_hides_behind_a_directive() {
    let code = r#".file 1 "a//b.cu", 17, 4 .entry k() .maxntid 64, 1, 1 .pragma "nounroll";
        { .loc 1 2 3 add.f64 a, b, c; }"#;
    assert_eq!(module(code).unwrap().mix().fp64, 1);
    let lost_semicolon = module(".entry k() { ld.u32 a, [b]\n add.f64 a, b, c; }");
    assert!(matches!(lost_semicolon, Err(AuditError::Syntax { line: 4, .. })));
}

#[test]
fn other_text_is_never_clean() {
    let only_machine_code = &DUMP[..DUMP.find("Fatbin ptx").unwrap()];
    let source = include_str!("fixtures/sine.cu");
    for text in ["", "// .version 7.0", "\u{7f}ELF\u{2}", "\"", source, only_machine_code] {
        assert_eq!(audit(text), Err(AuditError::NotPtx), "{text}");
    }
    assert_eq!(module(""), Err(AuditError::NoCode));
    assert!(matches!(audit(&format!("{SINE}\nhello")), Err(AuditError::Syntax { .. })));
}

#[test]
fn a_file_cut_anywhere_is_an_error() {
    for text in [SINE, SINE_FAST] {
        for end in 0..text.trim_end().len() {
            assert!(audit(&text[..end]).is_err(), "cut at byte {end}");
        }
    }
}

#[test]
fn a_cut_between_functions_shows_in_what_is_promised() {
    let cut_off = |result| matches!(result, Err(AuditError::CutOff { .. }));
    assert!(cut_off(module(".func later(); .entry k() { call later; }")));
    assert!(cut_off(audit(&DUMP[..DUMP.rfind(".version").unwrap()])));
    assert!(cut_off(audit(&LEAKS[..LEAKS.find(".visible .entry").unwrap()])));
}

#[test]
fn the_table_and_the_json_say_where() {
    let report = audit(LEAKS).unwrap();
    let table = report.to_string();
    assert!(table.contains("3 at leaks.cu:10 (inlined at leaks.cu:14; PTX line"), "{table}");
    assert!(table.contains("4 in widened"), "{table}");
    let json = serde_json::to_value(&report).unwrap();
    let widened = &json["modules"][0]["functions"][0];
    assert_eq!(widened["mix"]["fp64"], 4);
    assert_eq!(widened["fp64"][0]["source"], serde_json::json!({"file": "leaks.cu", "line": 2}));
}

#[test]
fn in_a_long_chain_the_lists_are_abridged_and_the_counts_and_the_kernel_are_whole() {
    let link = |i| format!(".func f{i}() {{ neg.f64 a, a; call f{}; }}", i + 1);
    let chain: String = (0..2000).map(link).collect();
    let report = module(&format!("{chain} .entry k() {{ call f0; }}")).unwrap();
    assert!(report.modules[0].is_abridged() && !audit(CALLS).unwrap().modules[0].is_abridged());
    assert!(report.functions().take(2000).map(|it| it.mix.fp64).eq((1..=2000).rev()));
    let (kernel, middle) = (named(&report, "k"), named(&report, "f1000"));
    assert_eq!((kernel.reaches.len(), kernel.unknown.len()), (2000, 1));
    assert_eq!(middle.reaches, [1001]);
    assert!(
        report.to_string().contains(
            "1 in f1001\n                                    998 in functions further on"
        )
    );
}
