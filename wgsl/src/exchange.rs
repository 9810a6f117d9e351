//! Makes compare-and-exchange strong. WGSL's may fail although it found the expected value, which naga takes for success.

use naga::{
    Arena, AtomicFunction, BinaryOperator, Block, Expression, Function, Handle, LocalVariable, Span,
    Statement, Type, TypeInner, UniqueArena,
};

pub fn make_strong(function: &mut Function, types: &UniqueArena<Type>) {
    let mut body = std::mem::take(&mut function.body);
    visit(&mut body, function, types);
    function.body = body;
}

fn visit(block: &mut Block, function: &mut Function, types: &UniqueArena<Type>) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Block(body) | Statement::Loop { body, .. } => visit(body, function, types),
            Statement::If { accept, reject, .. } => {
                [accept, reject].into_iter().for_each(|arm| visit(arm, function, types))
            }
            _ => {
                if let Some(retries) = with_retries(statement, function, types) {
                    *statement = retries;
                }
            }
        }
    }
}

/// A loop that leaves the exchange's old value in a variable, where the code that wanted it now looks.
fn with_retries(
    statement: &Statement,
    function: &mut Function,
    types: &UniqueArena<Type>,
) -> Option<Statement> {
    let &Statement::Atomic {
        pointer,
        fun: fun @ AtomicFunction::Exchange { compare: Some(expected) },
        value,
        result: Some(old_result),
    } = statement
    else {
        return None;
    };
    let Expression::AtomicResult { ty, .. } = function.expressions[old_result] else { return None };
    let TypeInner::Struct { members, .. } = &types[ty].inner else { return None };
    let variable = LocalVariable { name: Some("found".into()), ty: members[0].ty, init: None };
    let variable = Expression::LocalVariable(function.local_variables.append(variable, Span::UNDEFINED));

    let expressions = &mut function.expressions;
    for (_, expression) in expressions.iter_mut() {
        if matches!(*expression, Expression::AccessIndex { base, .. } if base == old_result) {
            *expression = Expression::Load { pointer: old_result };
        }
    }
    let result = std::mem::replace(&mut expressions[old_result], variable);
    let (result, start) = (add(expressions, result), expressions.len());
    let [found, exchanged] =
        [0, 1].map(|index| add(expressions, Expression::AccessIndex { base: result, index }));
    let differs =
        add(expressions, Expression::Binary { op: BinaryOperator::NotEqual, left: found, right: expected });
    let is_final = add(
        expressions,
        Expression::Binary { op: BinaryOperator::LogicalOr, left: exchanged, right: differs },
    );
    let body = Block::from_vec(vec![
        Statement::Atomic { pointer, fun, value, result: Some(result) },
        Statement::Emit(expressions.range_from(start)),
        Statement::Store { pointer: old_result, value: found },
        Statement::If {
            condition: is_final,
            accept: Block::from_vec(vec![Statement::Break]),
            reject: Block::new(),
        },
    ]);
    Some(Statement::Loop { body, continuing: Block::new(), break_if: None })
}

fn add(expressions: &mut Arena<Expression>, expression: Expression) -> Handle<Expression> {
    expressions.append(expression, Span::UNDEFINED)
}
