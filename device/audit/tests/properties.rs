//! The audit's parser, on generated PTX whose contents are known, and on damaged PTX.

use std::collections::BTreeSet;

use helixfit_audit::{Mix, audit};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const NONE: Mix = Mix { fp32: 0, special: 0, fp64: 0, other: 0 };

/// Statements, with a blank wherever a blank or a comment may stand, and what each counts as.
const STATEMENTS: [(&str, Mix); 11] = [
    ("fma.rn.f64 %a , %b , %c , 0d3FF0000000000000 ;", Mix { fp64: 1, ..NONE }),
    ("@ ! %p cvt .rn.f32 .f64 %a , %b ;", Mix { fp64: 1, ..NONE }),
    ("{ .reg .f64 t ; ld.v2.f64 { t , u } , [ %a + -8 ] ; }", Mix { fp64: 1, ..NONE }),
    ("mul.rn.f32 %f64 , %b , %c ;", Mix { fp32: 1, ..NONE }),
    ("sin.approx.ftz.f32 %a , %b ;", Mix { special: 1, ..NONE }),
    ("mov.b64 { %a , %b } , %c ;", Mix { other: 1, ..NONE }),
    ("ret ;", Mix { other: 1, ..NONE }),
    ("add_f64 :", NONE),
    (".pragma \"};add.f64/*\" ;", NONE),
    (".loc 1 7 2 , function_name $L + 4 , inlined_at 1 9 1", NONE),
    (".local .align 8 .f64 depot [ 4 ] ;", NONE),
];
const BLANKS: [&str; 6] = [" ", "\t", "\n", "\r\n", " // add.f64 \"; }\n", "/* } mul.f64;\n */"];

/// A module in which function `i` has `bodies[i]` and calls function `i - 1`.
fn chain(bodies: &[Vec<(&str, Mix)>], blanks: &[&str]) -> String {
    let mut text = ".version 8.0 .target sm_80 .file 1 \"a.cu\"".to_owned();
    for (index, body) in bodies.iter().enumerate() {
        text += &format!(" .func ( .param .f64 r ) f{index} ( .param .f64 x ) {{");
        text.extend(body.iter().flat_map(|(statement, _)| [" ", statement]));
        if index > 0 {
            text += &format!(" call.uni ( r ) , f{} , ( x ) ;", index - 1);
        }
        text += " }";
    }
    text.split(' ').zip(blanks.iter().cycle()).flat_map(|(token, blank)| [*blank, token]).collect()
}

fn bodies() -> impl Strategy<Value = Vec<Vec<(&'static str, Mix)>>> {
    prop::collection::vec(prop::collection::vec(select(&STATEMENTS[..]), 0..12), 1..5)
}

fn blanks() -> impl Strategy<Value = Vec<&'static str>> {
    prop::collection::vec(select(&BLANKS[..]), 1..20)
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(337),
        failure_persistence: None,
        cases: 1000,
        ..ProptestConfig::default()
    })]

    #[test]
    fn counts_do_not_depend_on_layout_or_comments(bodies in bodies(), blanks in blanks()) {
        let report = audit(&chain(&bodies, &blanks)).unwrap();
        prop_assert_eq!(report.functions().count(), bodies.len());
        for (calls, function) in report.functions().enumerate() {
            let statements = bodies[..=calls].iter().flatten().map(|(_, mix)| *mix);
            let expected: Mix = statements.chain([Mix { other: calls, ..NONE }]).sum();
            prop_assert_eq!(function.mix, expected);
        }
        prop_assert_eq!(report.unexcused(&[]).len(), report.mix().fp64);
    }

    #[test]
    fn each_function_counts_what_a_plain_search_of_any_call_graph_finds(
        count in 1..160_usize,
        calls in prop::collection::vec(any::<[Index; 2]>(), 0..400),
        circles: bool,
    ) {
        let mut callees = vec![Vec::new(); count];
        for [a, b] in calls.iter().map(|ends| ends.map(|end| end.index(count))) {
            let [caller, callee] = if circles { [a, b] } else { [a.min(b), a.max(b)] };
            callees[caller].push(callee);
        }
        let function = |(index, callees): (usize, &Vec<usize>)| {
            let calls: String = callees.iter().map(|callee| format!("call f{callee};")).collect();
            format!(".func f{index}() {{ {calls} {} }}", "neg.f64 a, a;".repeat(index % 5))
        };
        let code: String = callees.iter().enumerate().map(function).collect();
        let report = audit(&format!(".version 8.0 .target sm_80 {code}")).unwrap();
        for (index, function) in report.functions().enumerate() {
            let (mut reached, mut pending) = (BTreeSet::new(), callees[index].clone());
            while let Some(next) = pending.pop() {
                pending.extend(reached.insert(next).then(|| &callees[next]).into_iter().flatten());
            }
            prop_assert!(function.reaches.iter().eq(&reached));
            reached.insert(index);
            prop_assert_eq!(function.mix.fp64, reached.iter().map(|it| it % 5).sum::<usize>());
        }
    }

    #[test]
    fn a_cut_inside_the_last_function_is_an_error(
        bodies in bodies(), blanks in blanks(), cut: Index,
    ) {
        let text = chain(&bodies, &blanks);
        let start = text.rfind(".func").unwrap() + 1;
        prop_assert!(audit(&text[..start + cut.index(text.len() - start)]).is_err());
    }

    #[test]
    fn damage_never_panics_or_invents_fp64(at: Index, lost in 0..40_usize, noise in "\\PC{0,6}") {
        let mut text = include_str!("fixtures/both.dump").to_owned();
        let start = at.index(text.len() - lost);
        text.replace_range(start..start + lost, &noise);
        match audit(&text) {
            Ok(report) => prop_assert!(report.mix().fp64 <= text.matches(".f64").count()),
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
    }
}
