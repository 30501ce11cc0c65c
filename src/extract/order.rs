//! An order of the classes in which greedy extraction needs no cycle checks.

use super::{ClassId, Problem};

/// For each class, when it is first found to have an acyclic selection, if ever.
pub fn discovery_ranks(problem: &Problem) -> Vec<Option<u32>> {
    const END: u32 = u32::MAX;
    // For each class, a linked list of the choices that need it, in order.
    let (mut first_use, mut uses) = (vec![END; problem.classes.len()], Vec::<(u32, u32)>::new());
    let (mut missing, mut found) = (Vec::<(ClassId, u32)>::new(), Vec::new());
    for (class, choices) in problem.classes.iter().enumerate().rev() {
        for choice in choices.iter().rev() {
            for &child in &choice.children {
                let rest = std::mem::replace(&mut first_use[child as usize], uses.len() as u32);
                uses.push((missing.len() as u32, rest));
            }
            missing.push((class as ClassId, choice.children.len() as u32));
            found.extend(choice.children.is_empty().then_some(class as ClassId));
        }
    }
    found.reverse();
    let mut ranks = vec![None; problem.classes.len()];
    let mut next = 0;
    while let Some(&class) = found.get(next) {
        next += 1;
        if ranks[class as usize].is_none() {
            ranks[class as usize] = Some(next as u32);
            let mut at = first_use[class as usize];
            while let Some(&(choice, rest)) = uses.get(at as usize) {
                let (user, count) = &mut missing[choice as usize];
                *count -= 1;
                found.extend((*count == 0).then_some(*user));
                at = rest;
            }
        }
    }
    ranks
}

/// The feasible classes that the roots can reach, each after the children of as many of its choices as possible,
/// and always after those of one. Only choices inside a cycle are lost.
pub fn children_first(problem: &Problem) -> Vec<ClassId> {
    const UNSEEN: u32 = u32::MAX;
    const DONE: u32 = u32::MAX - 1;
    let ranks = discovery_ranks(problem);
    let successors = |class: ClassId| {
        let choices = problem.classes[class as usize].iter();
        choices
            .filter(|choice| choice.children.iter().all(|&child| ranks[child as usize].is_some()))
            .flat_map(|choice| &choice.children)
    };
    // Tarjan's algorithm, with a class's position on the stack as its number.
    let (mut low, mut stack, mut order) = (vec![UNSEEN; ranks.len()], Vec::new(), Vec::new());
    let mut path = Vec::new();
    for &root in problem.roots.iter().filter(|&&root| ranks[root as usize].is_some()) {
        let mut entering = Some(root).filter(|&root| low[root as usize] == UNSEEN);
        loop {
            if let Some(class) = entering.take() {
                low[class as usize] = stack.len() as u32;
                path.push((class, stack.len(), successors(class)));
                stack.push(class);
            }
            let Some((class, position, rest)) = path.last_mut() else { break };
            let (class, position) = (*class as usize, *position);
            match rest.next() {
                Some(&child) if low[child as usize] == UNSEEN => entering = Some(child),
                Some(&child) => low[class] = low[class].min(low[child as usize]),
                None => {
                    path.pop();
                    if low[class] as usize == position {
                        stack[position..].sort_by_key(|&member| ranks[member as usize]);
                        stack[position..].iter().for_each(|&member| low[member as usize] = DONE);
                        order.extend(stack.drain(position..));
                    } else if let Some(&(parent, ..)) = path.last() {
                        low[parent as usize] = low[parent as usize].min(low[class]);
                    }
                }
            }
        }
    }
    order
}
